package expr

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Op names the last operation in making a, or is empty after an error. An elementwise operation has its
// name in [Ufuncs], and a user's function is "name@version". One call may make several operations:
// Mean is a "sum" and a "divide". How it does so, and the other names, may change between versions.
func (a Array) Op() string {
	if x, err := a.open(); err == nil {
		return x.Name
	}
	return ""
}

// Args are the arrays that a's last operation reads.
func (a Array) Args() []Array {
	if x, err := a.open(); err == nil {
		return wrapAll(x.Args)
	}
	return nil
}

// Constant is the value of all a's elements, if that is known without evaluation.
func (a Array) Constant() (value float64, known bool) {
	if x, err := a.open(); err == nil {
		if d := ops.Constant(x); d != nil {
			return d.Float64(0), true
		}
	}
	return 0, false
}

// Visit is a's last operation on what visitor makes of each argument, which must keep its dtype and shape.
func (a Array) Visit(visitor func(arg Array) Array) Array {
	x, err := a.open()
	if err != nil {
		return a
	}
	return op("visit").leaf(func() *node {
		refuseNil(visitor == nil, "visitor")
		args := make([]*node, len(x.Args))
		for i, arg := range x.Args {
			args[i] = replacement(arg, visitor(wrap(arg)))
		}
		return x.WithArgs(args)
	})
}

// Rewrite rebuilds the graph of some arrays from its inputs up. The rule sees each operation once, with
// its arguments rewritten already, and returns it or another array of its dtype and shape.
// With it, an optimizer pass is one rule.
func Rewrite(arrays []Array, rule func(a Array) Array) []Array {
	c := op("rewrite")
	roots, bad, ok := c.open(arrays)
	if ok {
		err := graph.Catch(func() {
			refuseNil(rule == nil, "rule")
			roots = graph.Rewrite(roots, func(_, x *node) *node { return replacement(x, rule(wrap(x))) })
		})
		if err == nil {
			return wrapAll(roots)
		}
		bad = failed(c.place.String(), err)
	}
	return slices.Repeat([]Array{bad}, len(arrays))
}

// replacement checks that an array can stand for x.
func replacement(x *node, a Array) *node {
	n, err := a.open()
	graph.Check(err)
	if !x.Unshaped && (n.Unshaped || n.DType != x.DType || !slices.Equal(n.Shape, x.Shape)) {
		graph.Fail(tiles.ErrValue, "%s cannot replace %s, which is %s; keep the dtype and shape", typeOf(n), x.Name, typeOf(x))
	}
	if x.Weak {
		return n
	}
	return ops.Strong(n)
}

// DAG lists every operation behind some arrays once, each after its arguments. It leaves out arrays with errors.
func DAG(arrays ...Array) []Array {
	var roots []*node
	for _, a := range arrays {
		if x, err := a.open(); err == nil {
			roots = append(roots, x)
		}
	}
	return wrapAll(graph.Sorted(roots...))
}

// Hash is the same for arrays that are [Array.Equal], within one process. It is zero after an error.
func (a Array) Hash() [16]byte {
	if x, err := a.open(); err == nil {
		return graph.HashOf(x).Bytes()
	}
	return [16]byte{}
}

// Equal reports whether two arrays are the same operations on the same inputs. It evaluates nothing:
// see [Array.Eq] for their elements. A large array from memory is an input that equals only itself.
func (a Array) Equal(b Array) bool {
	return a == b || (a.Err() == nil && a.Hash() == b.Hash())
}

func wrapAll(nodes []*node) []Array {
	arrays := make([]Array, len(nodes))
	for i, x := range nodes {
		arrays[i] = wrap(x)
	}
	return arrays
}
