package graph

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/format"
)

// Annotation is what follows an array from its file to its output. It is immutable.
// It informs no computation, so it is no part of a node's hash.
type Annotation struct {
	grid
	// whole is the grid that this one was cut or padded from, and lost the one that the elements had before they were
	// last rearranged. An array that comes back to the shape of either lies on it again.
	whole, lost *grid

	attrs, packing map[string]any
	stored         bool
}

// Geometry is nil unless the array's elements are a volume's voxels.
func (a *Annotation) Geometry() *format.Geometry {
	if a == nil {
		return nil
	}
	return a.geometry
}

// Shape is that of the array.
func (a *Annotation) Shape() []int { return a.shape }

// Labels are for the array's output.
func (a *Annotation) Labels() format.Labels {
	if a == nil {
		return format.Labels{}
	}
	return format.Labels{Dims: a.dims, Attrs: a.attrs, Packing: a.packing, Stored: a.stored}
}

// Annotate describes an array of a shape. It is nil if there is nothing to say.
func Annotate(shape []int, geometry *format.Geometry, l format.Labels) *Annotation {
	return Annotation{grid: grid{shape, geometry, l.Dims}, attrs: l.Attrs, packing: l.Packing, stored: l.Stored}.orNil()
}

func (a Annotation) orNil() *Annotation {
	if a.isBlank() && a.lost == nil && len(a.attrs)+len(a.packing) == 0 && !a.stored {
		return nil
	}
	return &a
}

// annotate gives a node what follows from its arguments: grids go where the node's spans take them,
// attributes stay with values that are only moved, and a scalar has neither.
func (n *Node) annotate() {
	if n.Annotation != nil || n.Rank() == 0 {
		return
	}
	assembles, largest := n.Op.GetAssemble() != nil, 0
	moves := assembles || n.Op.GetView() != nil || n.Op.GetMerge() != nil
	follows := moves || n.Op.GetMap() != nil || n.Op.GetReduce() != nil
	for i, arg := range n.Args {
		if arg.Annotation == nil {
			continue
		}
		var spans []Span
		if follows && n.Op.GetMerge() == nil {
			spans = n.Reads[i]
		}
		a := arg.Annotation.through(n.Shape, spans)
		if !moves {
			a = a.computed(n.Name == "cast", n.DType == arg.DType && n.Reduced == nil)
		}
		switch {
		case a == nil:
		case assembles && arg.Size() > largest:
			// A part does not move the grid that it is written into.
			if n.Annotation, largest = a, arg.Size(); largest < n.Size() {
				n.Annotation = a.regained()
			}
		case !assembles:
			n.Annotation = n.Annotation.beside(a)
		}
	}
}

// through is the annotation of an array that reads this one through spans, or in some other way if they are nil.
func (a *Annotation) through(shape []int, spans []Span) *Annotation {
	if a == nil || len(shape) == 0 {
		return nil
	}
	if slices.Equal(a.shape, shape) && (spans == nil || IsSame(shape, spans)) {
		return a
	}
	return a.moved(shape, movesOf(spans, a.shape, shape))
}

// reshaped is the annotation of the same elements in another shape.
func (a *Annotation) reshaped(shape []int) *Annotation {
	if a == nil || len(shape) == 0 {
		return nil
	}
	moves, guessed := movesBetween(a.shape, shape)
	moved := a.moved(shape, moves)
	for _, axis := range guessed {
		if moves != nil && moved != nil && moved.dims != nil {
			moved.dims[axis] = ""
		}
	}
	return moved
}

// moved takes a grid through moves. Without any, it is lost, unless the shape shows where it is.
func (a *Annotation) moved(shape []int, moves []format.Move) *Annotation {
	next := *a
	switch {
	case moves != nil && !a.isBlank():
		next.grid = a.grid.moved(shape, moves)
		if turns(moves) {
			next.whole = nil
		} else if a.whole == nil && slices.ContainsFunc(moves, func(m format.Move) bool { return m.Resized }) {
			next.whole = a.grid.detached()
		}
		return next.orNil()
	case !a.isBlank():
		next.lost = a.grid.detached()
	}
	if next.grid = (grid{shape: shape}); next.lost != nil {
		if found := next.lost.foundIn(shape); !found.isBlank() {
			next.grid, next.lost = found, nil
		} else if Count(shape) < next.lost.least() {
			next.lost = nil
		}
	}
	if next.isBlank() {
		return next.regained()
	}
	return &next
}

// regained puts an array on the whole grid, if it has that one's shape.
func (a Annotation) regained() *Annotation {
	if a.whole != nil && slices.Equal(a.whole.shape, a.shape) {
		a.grid, a.whole, a.lost = *a.whole, nil, nil
	}
	return a.orNil()
}

// computed is the annotation of values that are computed from these.
func (a *Annotation) computed(keepsMeaning, keepsEncoding bool) *Annotation {
	if a == nil || a.packing == nil && (keepsMeaning || a.attrs == nil) && (keepsEncoding || !a.stored) {
		return a
	}
	next := *a
	if next.packing, next.stored = nil, a.stored && keepsEncoding; !keepsMeaning {
		next.attrs = nil
	}
	return next.orNil()
}

// beside is the annotation of values that are computed from two arrays. The first has the say, unless the other knows more.
func (a *Annotation) beside(other *Annotation) *Annotation {
	if a == nil || a == other {
		return other
	}
	next := *a
	if other.spatial() > a.spatial() || a.isBlank() && !other.isBlank() {
		next, other = *other, a
	}
	next.dims, next.stored = mergedNames(next.dims, other.dims), next.stored || other.stored
	if next.spatial() > 0 && other.spatial() == next.spatial() && next.geometry.Affine() != other.geometry.Affine() {
		return next.regained() // as the shifted slices of a stencil do
	}
	return &next
}

// Annotated is n with another annotation.
func (n *Node) Annotated(a *Annotation) *Node {
	if n.Annotation == a {
		return n
	}
	annotated := *n
	annotated.Annotation = a
	return &annotated
}

// Around is n as an array that has x inside it, from an index on.
func (n *Node) Around(x *Node, at []int) *Node {
	spans := make([]Span, len(at))
	for axis := range spans {
		spans[axis] = Window(axis, 1, -at[axis], 1-at[axis])
	}
	return n.Annotated(x.Annotation.through(n.Shape, spans))
}

// summaries are the functions whose results have the attributes of their argument, such as its units.
var summaries = []string{"mean", "min", "max", "median", "nanmean", "nanmin", "nanmax", "nanmedian", "take", "index"}

// Conclude corrects the annotation of a function's new result, where its one annotated argument tells more than its
// steps do: a roll or a filter leaves the grid where it is, and a median or a selection keeps the other axes.
func Conclude(function string, n *Node, args []*Node) {
	var x *Node
	for _, arg := range args {
		if arg != nil && arg.Annotation != nil {
			if x != nil {
				return
			}
			x = arg
		}
	}
	if x == nil || n.Place != nil || n.Rank() == 0 || n.IsView() && n.Args[0].Place != nil || n.Op.GetMerge() != nil {
		return
	}
	next := Annotation{grid: grid{shape: n.Shape}}
	if n.Annotation != nil {
		next = *n.Annotation
	}
	if from := x.Annotation; slices.Equal(x.Shape, n.Shape) && !from.isBlank() {
		next.grid, next.whole, next.lost = from.grid, from.whole, nil
	}
	if slices.Contains(summaries, function) && x == args[0] {
		if next.attrs = x.Annotation.attrs; next.dims == nil {
			next.dims = x.Annotation.namesIn(n.Shape)
		}
	}
	n.Annotation = next.orNil()
}
