package direct

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A fusion joins maps into one piece of elementwise code.
type fusion struct {
	// operand adds the code for argument i of a map, unless it returns false to have the argument's own code joined.
	operand func(reader *node, i int) (value int32, ok bool)

	code   []*messages.Instruction
	cost   float64
	joined []*node
	values []int32
}

func (f *fusion) add(op string, dtype tiles.DType, args ...int32) int32 {
	f.code = append(f.code, &messages.Instruction{Op: op, Dtype: messages.DType(dtype), Args: args})
	return int32(len(f.code) - 1)
}

func (f *fusion) argument(index int, dtype tiles.DType) int32 {
	return f.add("arg", dtype, int32(index))
}

// join adds a map's code, and returns the instruction that gives its value.
func (f *fusion) join(n *node) int32 {
	if i := slices.Index(f.joined, n); i >= 0 {
		return f.values[i]
	}
	value := f.splice(n.Op.GetMap().GetCode(), func(i int) int32 {
		if value, ok := f.operand(n, i); ok {
			return value
		}
		return f.join(shown(n.Args[i]))
	})
	if len(n.Args) > 0 {
		f.cost += max(n.Cost, 1)
	}
	f.joined, f.values = append(f.joined, n), append(f.values, value)
	return value
}

// splice adds code, with other values for its arguments.
func (f *fusion) splice(code []*messages.Instruction, argument func(i int) int32) int32 {
	moved := make([]int32, len(code))
	for i, in := range code {
		if in.GetOp() == "arg" {
			moved[i] = argument(int(in.GetArgs()[0]))
			continue
		}
		args := make([]int32, len(in.GetArgs()))
		for j, arg := range in.GetArgs() {
			args[j] = moved[arg]
		}
		moved[i] = f.add(in.GetOp(), tiles.DType(in.GetDtype()), args...)
		f.code[moved[i]].Bits = in.GetBits()
	}
	return moved[len(code)-1]
}

// finish makes an instruction's value that of the code.
func (f *fusion) finish(value int32) {
	if int(value) != len(f.code)-1 {
		f.code = append(f.code, f.code[value])
	}
}

// shown is n or, if that repeats a scalar, the scalar.
func shown(n *node) *node {
	if n.IsView() && n.Args[0].Rank() == 0 {
		return n.Args[0]
	}
	return n
}

// isAligned reports whether a node reads an argument of its own space at its own position.
func isAligned(reader *node, i int) bool {
	return slices.Equal(reader.Args[i].Shape, reader.Space) && graph.IsSame(reader.Space, reader.Reads[i])
}
