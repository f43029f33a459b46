package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

type node = graph.Node

// call is one call of an exported function by the user.
type call struct {
	place *graph.Place
	name  string
	// params are all that the call's builder captures. They are printed only if the call is deferred.
	params []any
}

// op starts a call. An exported function must use it directly, so that the place is its caller's.
// The builder may run later, so it must capture copies of the user's slices.
func op(name string, params ...any) call { return call{graph.Caller(2), name, params} }

var errAbsent = errors.New("an optional argument is absent")

// optional marks an argument that may be the zero Array. The builder then gets nil.
func optional(a Array) Array {
	if a == (Array{}) {
		return Array(graph.RefOf(nil, errAbsent))
	}
	return a
}

func refuseNil(isNil bool, argument string) {
	if isNil {
		graph.Fail(tiles.ErrValue, "the %s is nil", argument)
	}
}

func wrap(x *node) Array { return Array(graph.RefOf(x, nil)) }

func failed(place string, err error) Array {
	return Array(graph.RefOf(nil, &tiles.PlacedError{Place: place, Err: err}))
}

// of builds an array from arguments. It passes on their first error, and waits for their shapes.
func (c call) of(args []Array, build func(x []*node) *node) Array {
	nodes, bad, ok := c.open(args)
	switch {
	case !ok:
		return bad
	case slices.ContainsFunc(nodes, isUnshaped):
		return c.leaf(func() *node { return c.deferred(nodes, build) })
	}
	return c.leaf(func() *node {
		x := ops.Strong(build(nodes))
		graph.Conclude(c.name, x, nodes)
		return x
	})
}

// on is of for one argument.
func (c call) on(a Array, build func(x *node) *node) Array {
	return c.of([]Array{a}, func(x []*node) *node { return build(x[0]) })
}

// pair is of for two arguments.
func (c call) pair(a, b Array, build func(x, y *node) *node) Array {
	return c.of([]Array{a, b}, func(x []*node) *node { return build(x[0], x[1]) })
}

// leaf builds an array from no others.
func (c call) leaf(build func() *node) Array {
	var x *node
	if err := graph.Catch(func() { x = build() }); err != nil {
		return failed(c.place.String(), err)
	}
	graph.Stamp(x, c.place)
	return wrap(x)
}

// several builds count arrays together. Each of them carries an error.
func (c call) several(count int, args []Array, build func(x []*node) []*node) []Array {
	results := make([]Array, max(count, 1))
	var built []*node
	deferred := slices.ContainsFunc(args, func(a Array) bool {
		x, _ := a.open()
		return isUnshaped(x)
	})
	for i := range results {
		part := call{c.place, c.name, append(slices.Clip(c.params), i)}
		results[i] = part.of(args, func(x []*node) *node {
			if deferred {
				return build(x)[i]
			}
			if built == nil {
				built = build(x)
			}
			return built[i]
		})
	}
	return results
}

// open unwraps arguments. If one has an error, it gives the array that carries it on.
func (c call) open(args []Array) (nodes []*node, bad Array, ok bool) {
	nodes = make([]*node, len(args))
	for i, a := range args {
		x, err := a.open()
		switch {
		case a == (Array{}):
			return nil, failed(c.place.String(), err), false
		case err != nil && !errors.Is(err, errAbsent):
			return nil, a, false
		}
		nodes[i] = x
	}
	return nodes, Array{}, true
}

func isUnshaped(x *node) bool { return x != nil && x.Unshaped }

// deferred runs a builder once the planner has given every argument its shape.
func (c call) deferred(nodes []*node, build func(x []*node) *node) *node {
	var given []*node
	var slots []int
	// A weak scalar is captured as it is, since the planner need not keep it weak.
	captured := make([]*node, len(nodes))
	for slot, x := range nodes {
		if x != nil {
			given, slots = append(given, x), append(slots, slot)
		}
		if x != nil && x.Weak {
			captured[slot] = x
		}
	}
	return graph.Unshaped(c.name, fmt.Sprintf("%#v%v", c.params, slots), given, func(_ graph.Expander, args []*node) *node {
		all := slices.Clone(captured)
		for i, slot := range slots {
			if all[slot] == nil {
				all[slot] = args[i]
			}
		}
		return ops.Strong(build(all))
	})
}

// step is one of the calls that make up a function whose parts have shapes that depend on data.
func (c call) step(name string) call { return call{c.place, c.name + "." + name, c.params} }
