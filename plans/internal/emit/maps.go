package emit

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// mapCompiler joins the maps that one step owns into one piece of elementwise code.
type mapCompiler struct {
	root   *stage.Step
	owners map[*stage.Step]*stage.Step
	index  map[*stage.Step]int32

	def  *messages.Step
	code []*messages.Instruction
	// values has the instruction that gives each absorbed step, and operands that of each read.
	values   map[*stage.Step]int32
	operands []operand
}

type operand struct {
	step        *stage.Step
	spans       []graph.Span
	instruction int32
}

func compileMaps(root *stage.Step, owners map[*stage.Step]*stage.Step, index map[*stage.Step]int32) *messages.Step {
	c := &mapCompiler{root: root, owners: owners, index: index, def: define(root.Node, nil), values: map[*stage.Step]int32{}}
	c.value(root)
	c.def.Op = graph.MapOp(c.code)
	return c.def
}

func (c *mapCompiler) add(in *messages.Instruction) int32 {
	c.code = append(c.code, in)
	return int32(len(c.code) - 1)
}

// value adds a map's code, and returns the instruction that gives its value.
func (c *mapCompiler) value(step *stage.Step) int32 {
	if done, ok := c.values[step]; ok {
		return done
	}
	n := step.Node
	code := n.Op.GetMap().GetCode()
	moved := make([]int32, len(code))
	for i, in := range code {
		if in.GetOp() == "arg" {
			moved[i] = c.argument(step, int(in.GetArgs()[0]), in.GetDtype())
			continue
		}
		args := make([]int32, len(in.GetArgs()))
		for j, arg := range in.GetArgs() {
			args[j] = moved[arg]
		}
		moved[i] = c.add(&messages.Instruction{Op: in.GetOp(), Dtype: in.GetDtype(), Args: args, Bits: in.GetBits()})
		if in.GetOp() == "power" && n.DType.Kind() != 'f' {
			// No other instruction can fail.
			c.def.Place = n.Place.String()
		}
	}
	c.values[step] = moved[len(code)-1]
	return c.values[step]
}

func (c *mapCompiler) argument(step *stage.Step, i int, dtype messages.DType) int32 {
	arg, spans := step.Args[i], step.Node.Reads[i]
	if isConst(arg) || c.owners[arg] == c.root {
		return c.value(arg)
	}
	for _, known := range c.operands {
		if known.step == arg && slices.EqualFunc(known.spans, spans, sameElement) {
			return known.instruction
		}
	}
	in := c.add(&messages.Instruction{Op: "arg", Dtype: dtype, Args: []int32{int32(len(c.def.Reads))}})
	c.def.Reads = append(c.def.Reads, read(step.Node, i, c.index[arg]))
	c.operands = append(c.operands, operand{arg, spans, in})
	return in
}

func sameElement(a, b graph.Span) bool { return a.Lo == b.Lo && slices.Equal(a.Terms, b.Terms) }
