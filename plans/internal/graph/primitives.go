package graph

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// literalLimit is the size of the largest array that travels inside a program.
const literalLimit = 4 << 10

// FromDense is an array in memory, which must not change afterwards.
func FromDense(d *tiles.Dense) *Node {
	if d.Size() == 1 {
		return Broadcast(Scalar(d), d.Shape())
	}
	if len(d.Bytes()) > literalLimit {
		return FromSource(format.InMemory(d))
	}
	op := &messages.Op{Kind: &messages.Op_Literal{Literal: &messages.Literal{Data: d.Bytes()}}}
	return finish(&Node{Name: "array", DType: d.DType(), Shape: d.Shape(), Op: op})
}

// FromSource is an array in a file.
func FromSource(source *format.Source) *Node {
	n := &Node{Name: "load", DType: source.DType(), Shape: source.Shape(), Source: source, Hints: Hints{ColumnMajor: source.ColumnMajor()}}
	if source.IsInMemory() {
		n.Name = "array"
	}
	n.Annotation = Annotate(n.Shape, source.Geometry(), source.Labels())
	return finish(n)
}

// Const is a scalar with the given bits, in the low bytes.
func Const(dtype tiles.DType, bits uint64) *Node {
	code := []*messages.Instruction{{Op: "const", Dtype: messages.DType(dtype), Bits: bits}}
	return finish(&Node{Name: "const", DType: dtype, Op: MapOp(code)})
}

// Scalar is the constant that d's first element is.
func Scalar(d *tiles.Dense) *Node {
	var data [16]byte
	copy(data[:d.DType().Size()], d.Bytes())
	low, high := binary.LittleEndian.Uint64(data[:]), binary.LittleEndian.Uint64(data[8:])
	if high == 0 {
		return Const(d.DType(), low)
	}
	part := messages.DType(d.DType().Part())
	return finish(&Node{Name: "const", DType: d.DType(), Op: MapOp([]*messages.Instruction{
		{Op: "const", Dtype: part, Bits: low},
		{Op: "const", Dtype: part, Bits: high},
		{Op: "complex", Dtype: messages.DType(d.DType()), Args: []int32{0, 1}},
	})})
}

// IsConst reports whether every element of n is one known constant.
func (n *Node) IsConst() bool { return n.constCode() != nil }

func (n *Node) constCode() []*messages.Instruction {
	if n.IsView() {
		n = n.Args[0]
	}
	if len(n.Args) > 0 {
		return nil
	}
	return n.Op.GetMap().GetCode()
}

// Constant is the value of all n's elements, or nil if it is not known.
func (n *Node) Constant() *tiles.Dense {
	code := n.constCode()
	if code == nil {
		return nil
	}
	var data [16]byte
	for i, in := range code[:min(len(code), 2)] {
		binary.LittleEndian.PutUint64(data[8*i:], in.GetBits())
	}
	d := tiles.NewDense(n.DType)
	copy(d.Bytes(), data[:])
	return d
}

// ConstBits is the bits of a constant that needs no more than 64, as all do but a complex128 that is not real.
func (n *Node) ConstBits() (uint64, bool) {
	if code := n.constCode(); len(code) == 1 {
		return code[0].GetBits(), true
	}
	return 0, false
}

// MapOp wraps elementwise code.
func MapOp(code []*messages.Instruction) *messages.Op {
	return &messages.Op{Kind: &messages.Op_Map{Map: &messages.Map{Code: code}}}
}

// Map applies an elementwise instruction to broadcast arguments, which the caller has promoted.
func Map(op string, dtype tiles.DType, args ...*Node) *Node {
	shape := BroadcastShape(args...)
	code := make([]*messages.Instruction, len(args)+1)
	reads := make([][]Span, len(args))
	operands := make([]int32, len(args))
	for i, arg := range args {
		operands[i] = int32(i)
		code[i] = &messages.Instruction{Op: "arg", Dtype: messages.DType(arg.DType), Args: operands[i : i+1]}
		reads[i] = Broadcasting(arg.Shape, shape)
	}
	code[len(args)] = &messages.Instruction{Op: op, Dtype: messages.DType(dtype), Args: operands}
	n := &Node{Name: op, DType: dtype, Shape: shape, Args: args, Op: MapOp(code), Reads: reads}
	n.Cost, n.Fallible = instructionCost(op), op == "power" && dtype.Kind() == 'i' && !args[1].IsConst()
	return finish(n)
}

func instructionCost(op string) float64 {
	switch {
	case op == "divide" || op == "sqrt" || op == "reciprocal":
		return 3
	case strings.HasPrefix(op, "arc") || strings.HasPrefix(op, "exp") || strings.HasPrefix(op, "log"),
		strings.HasPrefix(op, "erf"), slices.Contains(slowInstructions, op):
		return 12
	}
	return 1
}

var slowInstructions = []string{
	"sin", "cos", "tan", "sinh", "cosh", "tanh", "power", "cbrt", "hypot", "gammaln", "floor_divide", "remainder", "fmod",
}

// Cast converts x to dtype.
func Cast(x *Node, dtype tiles.DType) *Node {
	if x.DType == dtype {
		return x
	}
	return Map("cast", dtype, x)
}

// BroadcastShape is the shape to which NumPy broadcasts the arrays.
func BroadcastShape(args ...*Node) []int {
	var shape []int
	for _, arg := range args {
		for len(shape) < arg.Rank() {
			shape = slices.Insert(shape, 0, 1)
		}
		tail := shape[len(shape)-arg.Rank():]
		for axis, length := range arg.Shape {
			if tail[axis] == 1 {
				tail[axis] = length
			} else if length != 1 && length != tail[axis] {
				failBroadcast(args)
			}
		}
	}
	return shape
}

func failBroadcast(args []*Node) {
	shapes := make([]string, len(args))
	for i, arg := range args {
		shapes[i] = ShapeString(arg.Shape)
	}
	Fail(tiles.ErrValue, "operands could not be broadcast together with shapes %s", strings.Join(shapes, " "))
}

// Part is one piece of an assembled array: along each axis, its element i lies at At + i*Step.
type Part struct {
	Node *Node
	At   []int
	// Step is positive. Nil means all 1.
	Step []int
}

// Assemble lays parts of one dtype and rank over each other, in order. Together they must cover shape.
func Assemble(name string, shape []int, parts ...Part) *Node {
	n := &Node{
		Name: name, DType: parts[0].Node.DType, Shape: shape,
		Op: &messages.Op{Kind: &messages.Op_Assemble{Assemble: &messages.Assemble{}}},
	}
	for _, part := range parts {
		if part.Node.Size() == 0 {
			continue
		}
		if slices.Equal(part.Node.Shape, shape) {
			n.Args, n.Reads = nil, nil
		}
		spans := make([]Span, len(shape))
		for axis := range spans {
			spans[axis] = Window(axis, 1, -part.At[axis], 1-part.At[axis])
			if part.Step != nil && part.Step[axis] > 1 {
				spans[axis].Divisor = part.Step[axis]
			}
		}
		n.Args, n.Reads = append(n.Args, part.Node), append(n.Reads, spans)
	}
	if len(n.Args) == 1 {
		return n.Args[0]
	}
	return finish(n)
}

// Reduce reduces x over distinct axes, which keep a length of 1. The op is one that
// messages.Reduce lists. The caller has cast x, and refused an empty reduction that has no identity.
func Reduce(op string, x *Node, axes []int) *Node {
	n := &Node{
		Name: op, DType: x.DType, Shape: slices.Clone(x.Shape), Args: []*Node{x},
		Space: x.Shape, Reduced: slices.Sorted(slices.Values(axes)), Reads: [][]Span{Same(x.Rank())},
		Op: &messages.Op{Kind: &messages.Op_Reduce{Reduce: &messages.Reduce{Op: op, Element: messages.DType(x.DType)}}},
	}
	if strings.HasPrefix(op, "arg") {
		n.DType = tiles.Int64
	}
	for _, axis := range axes {
		n.Shape[axis] = 1
	}
	return finish(n)
}

// Contract multiplies (batch..., m, k) by (batch..., k, n), broadcasting the batches.
// The caller has checked k, and cast both to one dtype other than float16.
func Contract(a, b *Node) *Node {
	batchA, batchB := a.Shape[:a.Rank()-2], b.Shape[:b.Rank()-2]
	batch := BroadcastShape(&Node{Shape: batchA}, &Node{Shape: batchB})
	k, m, n := len(batch), len(batch)+1, len(batch)+2
	rows, inner, columns := a.Shape[a.Rank()-2], a.Shape[a.Rank()-1], b.Shape[b.Rank()-1]
	product := finish(&Node{
		Name: "matmul", DType: a.DType, Args: []*Node{a, b},
		Shape: slices.Concat(batch, []int{1, rows, columns}),
		Space: slices.Concat(batch, []int{inner, rows, columns}), Reduced: []int{k},
		Reads: [][]Span{
			append(Broadcasting(batchA, batch), Along(m), Along(k)),
			append(Broadcasting(batchB, batch), Along(k), Along(n)),
		},
		Op: &messages.Op{Kind: &messages.Op_Contract{Contract: &messages.Contract{}}},
	})
	return Reshape(product, slices.Concat(batch, []int{rows, columns}))
}

// Arg is an argument of a call, and what the call reads of it.
type Arg struct {
	Node  *Node
	Spans []Span
	// Fetched, in place of Spans, lets a user's function ask for any region while it runs.
	Fetched bool
}

// Call applies a named function to regions of its arguments. An element's value must not
// depend on the region that it is computed in, unless hints fix the regions.
func Call(call *messages.Call, dtype tiles.DType, shape []int, hints Hints, args ...Arg) *Node {
	n := &Node{
		Name: call.GetName(), DType: dtype, Shape: shape, Hints: hints, Fallible: call.GetVersion() == "" && fallibleCalls[call.GetName()],
		Op: &messages.Op{Kind: &messages.Op_Call{Call: call}},
	}
	for _, arg := range args {
		n.Args = append(n.Args, arg.Node)
		n.Reads = append(n.Reads, arg.Spans)
		n.Fetched = append(n.Fetched, arg.Fetched)
	}
	return finish(n)
}

// Iota is the int64 array 0, 1, …, length-1.
func Iota(length int) *Node {
	return Call(&messages.Call{Name: "iota"}, tiles.Int64, []int{length}, Hints{})
}
