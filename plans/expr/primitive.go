package expr

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Primitive is a new kind of operation, whose function gets its arguments whole.
// They and the result must fit the memory budget together.
type Primitive struct {
	Func Func
	// Args names the arguments, for [Task.Arg].
	Args []string
	// Like, if set, gives an array with the result's dtype and shape, or with an error. It is
	// not evaluated. Without Like the shape depends on the data: the function must set
	// Task.Out, and it runs once for the shape and again for the values.
	Like func(args ...Array) Array
}

// Apply is the operation on arrays, one for each of p.Args.
func (p Primitive) Apply(args ...Array) Array {
	p.Args = slices.Clone(p.Args)
	params := fmt.Sprintf("%q%q", p.Func.ref, p.Args)
	return op(p.Func.ref.Name, params).of(args, func(x []*node) *node {
		if p.Func.check(); len(x) != len(p.Args) {
			graph.Fail(tiles.ErrType, "%s takes the arguments %q, but %d were given", p.Func.ref.Name, p.Args, len(x))
		}
		if p.Like == nil {
			return graph.Unshaped(p.Func.ref.Name+"@"+p.Func.ref.Version, params, x, p.measured)
		}
		like, err := p.Like(wrapAll(x)...).shaped()
		graph.Check(err)
		return p.node(use{}, like.DType, like.Shape, x)
	})
}

func (p Primitive) node(u use, dtype tiles.DType, shape []int, x []*node) *node {
	if graph.Count(shape) == 0 {
		return ops.Zeros(dtype, shape)
	}
	args := make([]graph.Arg, len(x))
	for i, arg := range x {
		args[i] = graph.Arg{Node: ops.Strong(arg), Spans: graph.All(arg.Shape)}
	}
	u.Names = p.Args
	return p.Func.node(u, dtype, shape, exactly(shape), args...)
}

// measured runs the function for its result's dtype, rank and lengths.
func (p Primitive) measured(e graph.Expander, x []*node) *node {
	found := tiles.Values[int64](e.Values(p.node(use{Measure: true}, tiles.Int64, []int{2 + graph.MaxRank}, x))[0])
	shape := make([]int, found[1])
	for axis := range shape {
		shape[axis] = int(found[2+axis])
	}
	return p.node(use{}, tiles.DType(found[0]), shape, x)
}

// measure writes what [Primitive.measured] reads.
func (fn taskFunc) measure(t *Task, out *tiles.Dense) error {
	switch err := fn.call(t); {
	case err != nil:
		return err
	case t.Out == nil:
		return errNoResult
	case len(t.Out.Shape()) > graph.MaxRank:
		return fmt.Errorf("%w: its result has more than %d axes", tiles.ErrValue, graph.MaxRank)
	}
	shape := t.Out.Shape()
	for i, v := range append([]int{int(t.Out.DType()), len(shape)}, shape...) {
		out.SetInt64(i, int64(v))
	}
	return nil
}
