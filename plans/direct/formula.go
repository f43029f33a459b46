package direct

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// MaxOperands is the most that an elementwise function has.
const MaxOperands = 3

// Kind is all that a formula knows of an operand.
type Kind struct {
	DType tiles.DType
	// Single is set for one number, and Weak if that takes the dtype of what it meets.
	Single, Weak bool
	// Fixed, unless it is the zero Array, is the operand itself, for a function that depends on its value.
	Fixed expr.Array
}

// A Formula is an elementwise function for operands of some kinds and any shapes.
type Formula struct {
	// Args has the dtype in which each operand is taken. It is the operand's own, but that a single
	// one may have to be converted first. A fixed one has 0.
	Args   []tiles.DType
	Result tiles.DType
	// Fallible is set if some values are an error.
	Fallible bool

	evaluator *Evaluator
	code      []*messages.Instruction
	cost      int
	compiled  *resident.Code
	composed  map[[MaxOperands]*Formula]*Formula
}

// Length is the number of the formula's instructions.
func (f *Formula) Length() int { return len(f.code) }

// Code is the formula's kernel.
func (f *Formula) Code() *resident.Code {
	if f.compiled == nil {
		f.compiled = f.evaluator.compile(f.code, len(f.Args), f.cost)
	}
	return f.compiled
}

var errNotElementwise = errors.New("the function is not elementwise code")

// Formula finds out what a function does. It is nil if the function refuses such operands, or is more than elementwise code.
func (e *Evaluator) Formula(function func(operands []expr.Array) expr.Array, kinds []Kind) (f *Formula) {
	operands, leaves := make([]expr.Array, len(kinds)), make([]*node, len(kinds))
	for i, kind := range kinds {
		if operands[i] = kind.Fixed; kind.Fixed != (expr.Array{}) {
			continue
		}
		if leaves[i] = e.standIn(kind.DType, []int{2}); kind.Single {
			leaves[i].Shape, leaves[i].Space, leaves[i].Weak = nil, nil, kind.Weak
		}
		operands[i] = wrap(leaves[i])
	}
	if graph.Catch(func() { f = e.formulaOf(open(function(operands)), leaves) }) != nil {
		return nil
	}
	return f
}

// formulaOf is root as a function of some leaves, of which it must read each that is not nil.
func (e *Evaluator) formulaOf(root *node, leaves []*node) *Formula {
	f, args := &fusion{}, make([]tiles.DType, len(leaves))
	visit := func(n *node) (int32, bool) {
		n = shown(n)
		leaf := n
		if isHoistable(n) {
			leaf = n.Args[0]
		}
		i := slices.Index(leaves, leaf)
		if i < 0 {
			i = slices.Index(leaves, n)
		}
		switch {
		case i >= 0 && (args[i] == 0 || args[i] == n.DType):
			args[i] = n.DType
			return f.argument(i, n.DType), true
		case i >= 0 || n.Op.GetMap() == nil:
			graph.Check(errNotElementwise)
		}
		return 0, false
	}
	f.operand = func(reader *node, i int) (int32, bool) { return visit(reader.Args[i]) }
	value, ok := visit(root)
	if !ok {
		value = f.join(shown(root))
	}
	for i, leaf := range leaves {
		if leaf != nil && args[i] == 0 {
			graph.Check(errNotElementwise)
		}
	}
	f.finish(value)
	formula := e.newFormula(f.code, args, int(f.cost))
	formula.Code()
	return formula
}

// isHoistable reports whether n converts one number in a way that needs no kernel.
func isHoistable(n *node) bool {
	return n.Name == "cast" && n.Op.GetMap() != nil && n.Rank() == 0 && (n.Args[0].DType.Kind() != 'f' || n.DType.Kind() == 'f' || n.DType.Kind() == 'c')
}

func (e *Evaluator) newFormula(code []*messages.Instruction, args []tiles.DType, cost int) *Formula {
	return &Formula{
		Args: args, Result: tiles.DType(code[len(code)-1].GetDtype()), evaluator: e, code: code, cost: cost,
		Fallible: slices.ContainsFunc(code, func(in *messages.Instruction) bool {
			kind := tiles.DType(in.GetDtype()).Kind()
			return in.GetOp() == "power" && (kind == 'i' || kind == 'u')
		}),
	}
}

// Compose is f with the value of inner[i], where that is not nil, as operand i. The inner formula's operands take its place.
func (f *Formula) Compose(inner [MaxOperands]*Formula) *Formula {
	if known := f.composed[inner]; known != nil {
		return known
	}
	var joined fusion
	var args []tiles.DType
	values, cost := make([]int32, len(f.Args)), f.cost
	for i, dtype := range f.Args {
		first := len(args)
		if g := inner[i]; g != nil {
			values[i] = joined.splice(g.code, func(j int) int32 { return joined.argument(first+j, g.Args[j]) })
			args, cost = append(args, g.Args...), cost+g.cost
			continue
		}
		if args = append(args, dtype); dtype != 0 {
			values[i] = joined.argument(first, dtype)
		}
	}
	joined.finish(joined.splice(f.code, func(i int) int32 { return values[i] }))
	if f.composed == nil {
		f.composed = map[[MaxOperands]*Formula]*Formula{}
	}
	f.composed[inner] = f.evaluator.newFormula(joined.code, args, cost)
	return f.composed[inner]
}

// A Reduction is one of NumPy's, for one dtype and any shape that is not empty.
type Reduction struct {
	// Before, unless nil, makes the kernel's elements from the array's.
	Before *Formula
	Kernel *resident.Reduction
	// After, unless nil, makes the result from the kernel's. A second operand is the count of elements behind it.
	After *Formula
}

// Reduction finds out what a reduction does. It is nil if that takes more than one kernel and elementwise code.
func (e *Evaluator) Reduction(name string, dtype tiles.DType) (r *Reduction) {
	// The length is no other constant of any reduction.
	const length = 1021
	x := e.standIn(dtype, []int{length})
	err := graph.Catch(func() {
		root := ops.Reduce(name, x, ops.ReduceOptions{KeepDims: true})
		var leaves [2]*node
		for _, n := range graph.Sorted(root) {
			if value := ops.Constant(n); n.Op.GetReduce() != nil {
				leaves[0] = n
			} else if value != nil && value.Float64(0) == length {
				leaves[1] = n
			}
		}
		total := leaves[0]
		if total == nil || !isAligned(total, 0) {
			graph.Check(errNotElementwise)
		}
		r = &Reduction{Kernel: e.reducer(total)}
		if total.Args[0] != x {
			r.Before = e.formulaOf(total.Args[0], []*node{x})
		}
		if root != total {
			r.After = e.formulaOf(root, slices.DeleteFunc(leaves[:], func(n *node) bool { return n == nil }))
		}
	})
	if err != nil {
		return nil
	}
	return r
}
