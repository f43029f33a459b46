package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// Geometry places a volume's voxels in the world. It is immutable.
//
// It also remembers what only one format can say, such as NIfTI's qform or the
// name of a NRRD's space, so that a volume saved in its own format loses nothing.
type Geometry struct {
	frame *space.Frame
}

// NewGeometry is the geometry of a three-dimensional volume with a given [Geometry.Affine].
func NewGeometry(affine [4][4]float64) *Geometry {
	return &Geometry{space.New(space.Affine(affine[:3]))}
}

// Affine maps a voxel's spatial indices (i, j, k, 1) to world coordinates
// (x, y, z, 1), whose axes point right, anterior and superior, as in NIfTI.
func (g *Geometry) Affine() [4][4]float64 {
	a := g.frame.Affine
	return [4][4]float64{a[0], a[1], a[2], {3: 1}}
}

// Spacing is the distance between neighbouring voxels along each axis of the
// array, in the file's units. It is 1 along an axis for which the file gives none.
func (g *Geometry) Spacing() []float64 {
	spacing := make([]float64, len(g.frame.Along))
	for axis, along := range g.frame.Along {
		spacing[axis] = along.Spacing
	}
	return spacing
}

// Window is the geometry of the slice that begins at the index start, and
// takes every step-th voxel. A nil step takes them all.
func (g *Geometry) Window(start, step []int) *Geometry {
	moves := make([]Move, len(g.frame.Along))
	for axis := range moves {
		if moves[axis] = (Move{To: axis, Step: 1}); axis < len(start) {
			moves[axis].Start = start[axis]
		}
		if axis < len(step) {
			moves[axis].Step = step[axis]
		}
	}
	return g.Moved(len(moves), moves)
}

// Move says what becomes of an array's axis: index i of axis To is its index Start + i*Step.
// If To is negative, only the index Start is left. Resized means that it has another length.
//
// Seam: for package graph.
type Move = space.Move

// Moved is the geometry of an array with so many axes, given a move for each of the volume's.
//
// Seam: for package graph.
func (g *Geometry) Moved(rank int, moves []Move) *Geometry {
	return &Geometry{g.frame.Fit(len(moves)).Moved(rank, moves)}
}

// SpatialAxes lists the array's axes that run through space, in order.
//
// Seam: for package graph.
func (g *Geometry) SpatialAxes() []int { return slices.Clone(g.frame.Axes[:g.frame.Spatial()]) }

// String gives the spacing, origin and orientation on one line.
func (g *Geometry) String() string {
	f := g.frame
	text := strings.TrimSpace(fmt.Sprintf("spacing %s %s", numbers(g.Spacing()...), f.Unit))
	if !f.Oriented {
		return text
	}
	a := f.Affine
	return fmt.Sprintf("%s, origin %s in RAS, axes %s", text, numbers(a[0][3], a[1][3], a[2][3]), g.orientation())
}

// orientation names the side of the body towards which each spatial axis mostly points.
func (g *Geometry) orientation() string {
	var letters []byte
	for column, axis := range g.frame.Axes {
		letter, furthest := byte('?'), 0.0
		for row, sides := range [3]string{"RL", "AP", "SI"} {
			if step := g.frame.Affine[row][column]; step > furthest {
				letter, furthest = sides[0], step
			} else if -step > furthest {
				letter, furthest = sides[1], -step
			}
		}
		if axis >= 0 {
			letters = append(letters, letter)
		}
	}
	return string(letters)
}

func numbers(values ...float64) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = fmt.Sprintf("%.6g", v+0) // adding zero drops the sign of -0
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
