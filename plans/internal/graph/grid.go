package graph

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/format"
)

// grid is what the axes of an array stand for.
type grid struct {
	shape    []int
	geometry *format.Geometry
	dims     []string
}

func (g grid) isBlank() bool { return g.geometry == nil && g.dims == nil }

// detached is a copy that keeps no annotation alive.
func (g grid) detached() *grid { return &g }

func (g grid) spatial() int {
	if g.geometry == nil {
		return 0
	}
	return len(g.geometry.SpatialAxes())
}

// least is the fewest elements from which the grid could be made again.
func (g grid) least() int {
	if g.geometry == nil {
		return Count(g.shape)
	}
	voxels := 1
	for _, axis := range g.geometry.SpatialAxes() {
		if axis < len(g.shape) {
			voxels *= g.shape[axis]
		}
	}
	return voxels
}

func (g grid) moved(shape []int, moves []format.Move) grid {
	next := grid{shape: shape}
	if g.geometry != nil {
		if next.geometry = g.geometry.Moved(len(shape), moves); next.spatial() == 0 {
			next.geometry = nil
		}
	}
	for axis, name := range g.dims {
		if to := moves[axis].To; to >= 0 && name != "" {
			if next.dims == nil {
				next.dims = make([]string, len(shape))
			}
			next.dims[to] = name
		}
	}
	return next
}

// foundIn is the grid of an array that has g's shape, or the lengths of its spatial axes side by side.
func (g grid) foundIn(shape []int) grid {
	if slices.Equal(g.shape, shape) {
		return g
	}
	if g.spatial() == 0 {
		return grid{shape: shape}
	}
	axes := g.geometry.SpatialAxes()
	first, n := axes[0], len(axes)
	for turn := 0; turn <= len(shape) && axes[n-1] == first+n-1 && first+n <= len(g.shape); turn++ {
		at := (first + turn) % (len(shape) + 1) // where they were is the likeliest place
		if at+n > len(shape) || !slices.Equal(shape[at:at+n], g.shape[first:first+n]) {
			continue
		}
		moves := slices.Repeat([]format.Move{{To: -1}}, len(g.shape))
		for axis := range moves {
			if to := axis - first + at; slices.Contains(axes, axis) || len(shape) == len(g.shape) && at == first {
				moves[axis] = format.Move{To: to, Step: 1, Resized: shape[to] != g.shape[axis]}
			}
		}
		return grid{shape: g.shape, geometry: g.geometry}.moved(shape, moves)
	}
	return grid{shape: shape}
}

// namesIn gives g's names to a shape in which one axis is gone or has another length, if only one can be.
func (g grid) namesIn(shape []int) (names []string) {
	for axis := range g.dims {
		without := slices.Delete(slices.Clone(g.shape), axis, axis+1)
		switch {
		case len(shape) == len(g.shape) && slices.Equal(without, slices.Delete(slices.Clone(shape), axis, axis+1)):
			return g.dims
		case !slices.Equal(without, shape):
		case names != nil:
			return nil
		default:
			names = slices.Delete(slices.Clone(g.dims), axis, axis+1)
		}
	}
	return names
}

// mergedNames fills the gaps in some names from others.
func mergedNames(names, others []string) []string {
	if names == nil {
		return others
	}
	for axis, name := range others {
		if names[axis] == "" && name != "" && !slices.Contains(names, name) {
			names = slices.Clone(names)
			names[axis] = name
		}
	}
	return names
}

// movesOf is nil unless spans take each axis of an argument to one of its own, or to a single index.
func movesOf(spans []Span, from, to []int) []format.Move {
	if spans == nil || len(spans) != len(from) {
		return nil
	}
	moves, taken := make([]format.Move, len(spans)), make([]bool, len(to))
	for axis, span := range spans {
		switch {
		case len(span.Terms) > 1 || span.Divisor > 1 || !span.Linear():
			return nil
		case len(span.Terms) == 0:
			moves[axis] = format.Move{To: -1, Start: span.Lo, Resized: from[axis] > 1}
		case taken[span.Terms[0].Axis] || span.Terms[0].Step == 0:
			return nil
		default:
			term := span.Terms[0]
			moves[axis] = format.Move{To: term.Axis, Start: span.Lo, Step: term.Step, Resized: from[axis] != to[term.Axis]}
			taken[term.Axis] = true
		}
	}
	return moves
}

// movesBetween is nil unless two shapes differ only in axes of length 1. It also lists those of them that could be others.
func movesBetween(from, to []int) (moves []format.Move, guessed []int) {
	ones := func(shape []int) int {
		if n := slices.IndexFunc(shape, func(length int) bool { return length != 1 }); n >= 0 {
			return n
		}
		return len(shape)
	}
	moves = slices.Repeat([]format.Move{{To: -1}}, len(from))
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		had, has := ones(from[i:]), ones(to[j:])
		for k := range min(had, has) {
			if moves[i+k] = (format.Move{To: j + k, Step: 1}); had != has {
				guessed = append(guessed, j+k)
			}
		}
		switch i, j = i+had, j+has; {
		case i == len(from) && j == len(to):
			return moves, guessed
		case i == len(from) || j == len(to) || from[i] != to[j]:
			return nil, nil
		}
		moves[i] = format.Move{To: j, Step: 1}
	}
}

// turns reports whether moves reorder, reverse or thin out axes, and do not only cut or pad them.
func turns(moves []format.Move) bool {
	last := -1
	for _, m := range moves {
		if m.To >= 0 && (m.Step != 1 || m.To < last) {
			return true
		}
		last = max(last, m.To)
	}
	return false
}
