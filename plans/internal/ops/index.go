package ops

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Index is x[items].
func Index(x *Node, items []Item) *Node {
	s := parseSubscript(x, items)
	view := s.view(x)
	switch {
	case len(s.picks) == 0:
		return view
	case s.hasMask():
		return s.onceCounted("index", view, nil, func(e graph.Expander, s *subscript, view, _ *Node) *Node {
			if len(s.picks) > 1 {
				return s.withoutMasks(e).gather(view)
			}
			rows, mask := s.merged(view), Ravel(s.picks[0].Array)
			return s.place(KeepWhere(e, rows, mask, s.picks[0].axis), 1)
		})
	}
	return s.gather(view)
}

func (s *subscript) hasMask() bool { return slices.ContainsFunc(s.picks, pick.isMask) }

// onceCounted defers work on a view, and on a value unless it is nil, until masks can be counted.
// With a value the result is like the view; without one its shape is unknown.
func (s *subscript) onceCounted(name string, view, value *Node,
	work func(e graph.Expander, s *subscript, view, value *Node) *Node,
) *Node {
	var args []*Node
	params := fmt.Sprint(s.apart)
	for _, p := range s.picks {
		args, params = append(args, p.Array), fmt.Sprint(params, p.axis, p.source, ";")
	}
	expand := func(e graph.Expander, args []*Node) *Node {
		now := *s
		now.picks = slices.Clone(s.picks)
		for i := range now.picks {
			now.picks[i].Array = args[i]
		}
		return work(e, &now, args[len(s.picks)], args[len(args)-1])
	}
	if value == nil {
		return graph.Unshaped(name, params, append(args, view), expand)
	}
	return graph.Composite(name, params, view.DType, view.Shape, append(args, view, value), expand)
}

// withoutMasks replaces each mask by the positions at which it is true.
func (s *subscript) withoutMasks(e graph.Expander) *subscript {
	out := *s
	out.picks = nil
	for _, p := range s.picks {
		if !p.isMask() {
			out.picks = append(out.picks, p)
			continue
		}
		for i, positions := range unravel(flatNonzero(e, p.Array), p.Array.Shape) {
			out.picks = append(out.picks, pick{Item{Kind: ArrayItem, Array: positions}, p.axis + i, p.source + i})
		}
	}
	return &out
}

// order lists the view's axes with the picked ones together, where the first of them is.
func (s *subscript) order() (order []int, picked int) {
	var axes []int
	for _, p := range s.picks {
		axes = append(axes, interval(p.axis, p.axis+p.width())...)
	}
	return slices.Insert(OtherAxes(axes, len(s.shape)), axes[0], axes...), len(axes)
}

// merged joins the picked axes of the view into one, where the first of them is.
func (s *subscript) merged(view *Node) *Node {
	order, picked := s.order()
	view, first := graph.Permute(view, order), s.picks[0].axis
	length := graph.Count(view.Shape[first : first+picked])
	return graph.Reshape(view, slices.Concat(view.Shape[:first], []int{length}, view.Shape[first+picked:]))
}

// unmerged undoes merged.
func (s *subscript) unmerged(rows *Node) *Node {
	order, _ := s.order()
	return MoveAxes(graph.Reshape(rows, Lengths(&Node{Shape: s.shape}, order)), interval(0, len(order)), order)
}

// place moves the axes that the picks gave, which lie where the first pick is, to where NumPy has them.
func (s *subscript) place(x *Node, axes int) *Node {
	if first := s.picks[0].axis; s.apart {
		return MoveAxes(x, interval(first, first+axes), interval(0, axes))
	}
	return x
}

// positions combines the integer picks into checked positions along the merged axis.
func (s *subscript) positions() *Node {
	arrays := make([]*Node, len(s.picks))
	for i, p := range s.picks {
		arrays[i] = p.Array
	}
	if graph.Catch(func() { graph.BroadcastShape(arrays...) }) != nil {
		shapes := ""
		for _, x := range arrays {
			shapes += " " + graph.ShapeString(x.Shape)
		}
		graph.Fail(tiles.ErrIndex, "shape mismatch: indexing arrays could not be broadcast together with shapes%s", shapes)
	}
	if shape := graph.BroadcastShape(arrays...); graph.Count(shape) == 0 {
		return Zeros(tiles.Int64, shape)
	}
	var flat *Node
	for _, p := range s.picks {
		length := s.shape[p.axis]
		if next := CheckedIndices(p.Array, p.source, length); flat == nil {
			flat = next
		} else {
			flat = Add(Mul(flat, Int(length)), next)
		}
	}
	return flat
}

func (s *subscript) gather(view *Node) *Node {
	positions := s.positions()
	if s.isGrid(positions) {
		return s.place(s.gatherGrid(view), positions.Rank())
	}
	return s.place(TakeWithin(s.merged(view), positions, s.picks[0].axis), positions.Rank())
}

// isGrid reports whether the picks are many, and each runs along an axis of its own, as those of ix_ do.
func (s *subscript) isGrid(positions *Node) bool {
	const many = 1 << 10
	if len(s.picks) < 2 || positions.Rank() != len(s.picks) || positions.Size() < many {
		return false
	}
	for i, p := range s.picks {
		if p.Array.Size() != positions.Shape[i] || AtLeast(p.Array, len(s.picks)).Shape[i] != positions.Shape[i] {
			return false
		}
	}
	return true
}

// gatherGrid picks along one axis after another, which needs no position for each element. Axes that grow come last.
func (s *subscript) gatherGrid(view *Node) *Node {
	order, _ := s.order()
	view = graph.Permute(view, order)
	for _, growing := range []bool{false, true} {
		for i, p := range s.picks {
			if length := s.shape[p.axis]; p.Array.Size() > length == growing {
				view = TakeWithin(view, Ravel(CheckedIndices(p.Array, p.source, length)), s.picks[0].axis+i)
			}
		}
	}
	return view
}

// Assign is x after x[items] = value, or, unless ufunc is empty, after ufunc.at(x, items, value).
func Assign(x *Node, items []Item, value *Node, ufunc string) *Node {
	x = Strong(x)
	if _, ok := combiners[ufunc]; !ok && ufunc != "" {
		graph.Fail(tiles.ErrValue, "updates combine by add, subtract, multiply, maximum, minimum, fmax or fmin, not %q", ufunc)
	}
	s := parseSubscript(x, items)
	view := s.view(x)
	if ufunc == "" {
		value = Cast(value, x.DType)
	}
	switch {
	case len(s.picks) == 0:
		view = combine(ufunc, view, fitValue(value, view.Shape))
	case len(s.picks) == 1 && s.hasMask() && s.sameForEachPick(value):
		p := s.picks[0]
		mask := ExpandDims(p.Array, interval(p.width(), view.Rank()-p.axis)...)
		view = Where(mask, combine(ufunc, view, s.spread(value)), view)
	case s.hasMask():
		view = s.onceCounted("assign "+ufunc, view, value, func(e graph.Expander, s *subscript, view, value *Node) *Node {
			if len(s.picks) > 1 || ufunc != "" {
				return s.withoutMasks(e).scatter(view, value, ufunc)
			}
			return s.fillMasked(e, view, value)
		})
	default:
		view = s.scatter(view, value, ufunc)
	}
	return s.replace(x, view)
}

// combine is what an update makes of old values.
func combine(ufunc string, old, value *Node) *Node {
	if ufunc == "" {
		return value
	}
	return Cast(Apply(ufunc, old, value), old.DType)
}

// fitValue broadcasts a value to the shape it is assigned to, which may lack its leading axes of length 1.
func fitValue(value *Node, shape []int) *Node {
	if extra := value.Rank() - len(shape); extra > 0 && graph.Count(value.Shape[:extra]) == 1 {
		value = graph.Reshape(value, value.Shape[extra:])
	}
	return BroadcastTo(value, shape)
}

// sameForEachPick reports whether a value spans only axes that follow those of the one mask.
func (s *subscript) sameForEachPick(value *Node) bool {
	p := s.picks[0]
	after := s.shape[p.axis+p.width():]
	return value.Size() == 1 || (broadcasts(value.Shape, after) && (!s.apart || p.axis == 0))
}

// spread broadcasts a value that is the same for each pick to the whole view.
func (s *subscript) spread(value *Node) *Node {
	if value.Size() == 1 && value.Rank() > 0 {
		value = graph.Reshape(value, nil)
	}
	return value
}

// valueFor broadcasts a value to what picks of the given shape select from merged rows, with one axis for the picks.
func (s *subscript) valueFor(rows, value *Node, picks []int) *Node {
	first := s.picks[0].axis
	before, after := rows.Shape[:first], rows.Shape[first+1:]
	if s.apart {
		value = fitValue(value, slices.Concat(picks, before, after))
		value = MoveAxes(value, interval(0, len(picks)), interval(first, first+len(picks)))
	} else {
		value = fitValue(value, slices.Concat(before, picks, after))
	}
	return graph.Reshape(value, calls.With(rows.Shape, first, graph.Count(picks)))
}

func (s *subscript) scatter(view, value *Node, ufunc string) *Node {
	rows, positions, axis := s.merged(view), s.positions(), s.picks[0].axis
	if value.Weak {
		value = Cast(value, ResultType(view, value))
	}
	value = s.valueFor(rows, value, positions.Shape)
	updated := Scatter(MoveAxis(rows, axis, 0), Ravel(positions), MoveAxis(value, axis, 0), ufunc)
	return s.unmerged(MoveAxis(updated, 0, axis))
}

// fillMasked gives the places at which the one mask is true successive parts of a value.
func (s *subscript) fillMasked(e graph.Expander, view, value *Node) *Node {
	rows, mask := s.merged(view), Ravel(s.picks[0].Array)
	fit := func(count int) *Node { return s.valueFor(rows, value, []int{count}) }
	if mask.Size() == 0 {
		fit(0)
		return view
	}
	return s.unmerged(fillWhere(e, rows, mask, s.picks[0].axis, fit))
}
