package ndimage

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Morphology has the options of SciPy's binary morphology.
type Morphology struct {
	// Structure is nil for the elements that share a face.
	Structure *node
	// Mask, if set, is true where elements may change.
	Mask *node
	// Iterations is negative to repeat until nothing changes.
	Iterations int
	// Border is the value beyond the array.
	Border        bool
	Axes, Origins []int
}

// Structure marks the elements of a 3×3×… block that differ from its centre along at most so many axes.
func Structure(rank, connectivity int) *node {
	const mostAxes = 12
	if rank > mostAxes {
		graph.Fail(tiles.ErrValue, "a structuring element has at most %d axes, not %d", mostAxes, rank)
	}
	shape := slices.Repeat([]int{3}, max(rank, 0))
	marks := make([]bool, graph.Count(shape))
	for i := range marks {
		marks[i] = len(slices.DeleteFunc(stepAt(i, len(shape)), func(by int) bool { return by == 0 })) <= max(connectivity, 1)
	}
	return graph.FromDense(tiles.Wrap(marks, shape...))
}

// stepAt is the way from the centre of a 3×3×… block to its element i.
func stepAt(i, rank int) []int {
	step := make([]int, rank)
	for axis := rank - 1; axis >= 0; axis-- {
		step[axis], i = i%3-1, i/3
	}
	return step
}

// Erode keeps the elements around which the whole structure is true.
func Erode(x *node, m Morphology) *node { return m.run(x, false) }

// Dilate lays the structure around each true element.
func Dilate(x *node, m Morphology) *node { return m.run(x, true) }

// FillHoles sets the false elements that no path of structures joins to the outside.
func FillHoles(x *node, m Morphology) *node {
	m.Mask, m.Iterations, m.Border = ops.Apply("logical_not", x), -1, true
	return ops.Apply("logical_not", Dilate(ops.Zeros(tiles.Bool, x.Shape), m))
}

func (m Morphology) run(x *node, dilate bool) *node {
	// Each iteration is several nodes.
	const maxIterations = 1 << 16
	if m.Iterations > maxIterations {
		graph.Fail(tiles.ErrValue, "%d iterations are more than the limit of %d; give -1 to repeat until nothing changes", m.Iterations, maxIterations)
	}
	opts := Options{Axes: m.Axes, Modes: []string{"constant"}, Origins: m.Origins, DType: tiles.Bool}
	if m.Border {
		opts.Fill = 1
	}
	structure, mask := m.Structure, m.Mask
	if structure == nil {
		structure = Structure(len(opts.axes(x)), 1)
	}
	if mask == nil {
		mask = ops.Full(ops.Bool(true), x.Shape)
	} else if !slices.Equal(mask.Shape, x.Shape) {
		graph.Fail(tiles.ErrValue, "mask and input must have equal sizes, not %s and %s", graph.ShapeString(mask.Shape), graph.ShapeString(x.Shape))
	}
	w, iterations := opts.window(x, structure.Shape), m.Iterations
	if dilate {
		w = w.reversed()
	}
	args := []*node{ops.Cast(x, tiles.Bool), structure, ops.Cast(mask, tiles.Bool)}
	return graph.Composite("morphology", fmt.Sprint(w, dilate, iterations), tiles.Bool, x.Shape, args, func(e graph.Expander, args []*node) *node {
		s := morphStep{window: w, dilate: dilate, mask: args[2], marks: weightsOf(e, args[1])}
		if iterations < 0 {
			return s.untilStable(e, args[0])
		}
		return s.repeated(args[0], iterations)
	})
}

// morphStep is one erosion or dilation.
type morphStep struct {
	window
	dilate bool
	marks  []float64
	mask   *node
}

// repeated counts the true elements under the structure, which is quicker than comparing them.
func (s morphStep) repeated(x *node, times int) *node {
	counting, weights, count := s.window, make([]float64, len(s.marks)), 0
	counting.dtype = tiles.Float64
	for i, mark := range s.marks {
		if mark != 0 {
			weights[i], count = 1, count+1
		}
	}
	if s.dilate {
		slices.Reverse(weights)
		count = 1
	}
	bits, known := s.mask.ConstBits()
	for range times {
		changed := ops.Apply("greater_equal", counting.apply(x, weighted, 0, weights), ops.Int(count))
		if !known || bits == 0 {
			changed = ops.Where(s.mask, changed, x)
		}
		x = changed
	}
	return x
}

func (s morphStep) untilStable(e graph.Expander, x *node) *node {
	const stepsInRound = 8
	if s.dilate && s.joinsNeighbours(x) {
		return s.flooded(e, x)
	}
	for steps := 0; steps <= x.Size()+stepsInRound; steps += stepsInRound {
		x = e.Keep(s.repeated(x, stepsInRound))[0]
		if e.Values(ops.Reduce("any", ops.Apply("not_equal", s.repeated(x, 1), x), ops.ReduceOptions{}))[0].Int64(0) == 0 {
			return x
		}
	}
	graph.Fail(tiles.ErrValue, "the morphology never settles; give a number of iterations, or a structure that includes its centre")
	return nil
}

// joinsNeighbours reports whether the structure is one that labels take, with its centre.
func (s morphStep) joinsNeighbours(x *node) bool {
	return x.Size() > 0 && x.Rank() > 0 && len(s.extents) == x.Rank() && isSymmetric(s.marks) && s.marks[len(s.marks)/2] != 0 &&
		!slices.ContainsFunc(s.extents, func(e extent) bool { return e.size != 3 || e.before != 1 })
}

// flooded fills the parts of the mask that one dilation reaches, where repeating it would take a pass for each step.
func (s morphStep) flooded(e graph.Expander, x *node) *node {
	parts := e.Keep(labels(e, s.mask, s.marks))[0]
	count := int(calls.Value(e, ops.Reduce("max", parts, ops.ReduceOptions{})).Int64(0))
	reached := ops.ScatterReduce("max", ops.Cast(ops.Ravel(parts), tiles.Int64), ops.Ravel(s.repeated(x, 1)), count+1)
	return ops.Where(s.mask, ops.Take(reached, parts, 0), x)
}
