// Package space places the voxels of a volume in the world, in a form that NIfTI and NRRD share.
package space

import (
	"cmp"
	"math"
	"slices"
)

// Affine maps three voxel indices, followed by 1, to world coordinates.
type Affine [3][4]float64

// Frame is the geometry of a volume. The world's axes point right, anterior
// and superior (RAS), if the file relates them to a body at all.
type Frame struct {
	Affine Affine
	// Oriented is false if the file gave only spacings, from which Affine was made.
	Oriented bool
	// Axes is the array's axis for each of Affine's first three columns, or -1.
	Axes [3]int
	// Along describes each axis of the array.
	Along []Axis
	// Unit and TimeUnit are symbols such as "mm" and "s", or empty.
	Unit, TimeUnit string

	// Cut marks a plane or a line that was taken from a volume.
	Cut bool

	// NIfTI has a second transform, the qform, a code for what each transform
	// leads to, and one for what the values along a fifth axis mean.
	FromNIfTI            bool
	QForm                Affine
	QCode, SCode, Intent int

	// NRRD names the space in which it gives coordinates.
	Space string
}

// Axis is one axis of an array.
type Axis struct {
	// Spacing is the distance between neighbours.
	Spacing float64
	// Origin is the first position along an axis that is not spatial.
	Origin float64
	// Kind is NRRD's word for what the axis is, such as "domain" or "vector". It is empty if no file has said.
	Kind string
}

// IsDomain reports whether the axis is known to run through space or time, and not through a voxel's components.
func (a Axis) IsDomain() bool { return a.Kind == "domain" || a.Kind == "space" || a.Kind == "time" }

// New is the frame of a three-dimensional volume with a given transform.
func New(a Affine) *Frame {
	f := &Frame{Affine: a, Oriented: true, Axes: [3]int{0, 1, 2}}
	for column := range 3 {
		f.Along = append(f.Along, Axis{Spacing: a.Length(column)})
	}
	return f
}

// Length is the length of a column.
func (a *Affine) Length(column int) float64 {
	return math.Sqrt(dot(a.column(column), a.column(column)))
}

// Spatial is the number of the array's axes that are spatial. They have the first columns.
func (f *Frame) Spatial() int {
	if n := slices.Index(f.Axes[:], -1); n >= 0 {
		return n
	}
	return len(f.Axes)
}

// Move says what becomes of an axis: index i of axis To is its index Start + i*Step.
// If To is negative, only the index Start is left.
type Move struct {
	To, Start, Step int
	// Resized means that the axis has another length.
	Resized bool
}

// Moved is the frame of an array with so many axes, given a move for each of f's.
func (f *Frame) Moved(rank int, moves []Move) *Frame {
	moved := *f
	moved.Along = slices.Repeat([]Axis{{Spacing: 1}}, rank)
	for axis, m := range moves {
		along := f.Along[axis]
		if m.To < 0 {
			m.Step = 1
		}
		if column := slices.Index(f.Axes[:], axis); column >= 0 {
			moved.Affine.slice(column, float64(m.Start), float64(m.Step))
			moved.QForm.slice(column, float64(m.Start), float64(m.Step))
			moved.Axes[column], moved.Cut = max(m.To, -1), moved.Cut || m.To < 0
			moved.Oriented = moved.Oriented || m.Start != 0 || m.Step != 1 || m.To != axis
		} else {
			along.Origin += float64(float64(m.Start) * along.Spacing)
		}
		if m.Resized && along.Kind != "" && along.Kind != "list" && !along.IsDomain() {
			along.Kind, moved.Intent = "vector", 0 // most other kinds have a fixed length
		}
		if along.Spacing *= math.Abs(float64(m.Step)); m.To >= 0 {
			moved.Along[m.To] = along
		}
	}
	moved.SortColumns()
	return &moved
}

// SortColumns puts the columns in the order of the array's axes, with those that have none last.
func (f *Frame) SortColumns() {
	order, was := []int{0, 1, 2}, *f
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(uint(was.Axes[a]), uint(was.Axes[b])) })
	for to, from := range order {
		f.Axes[to] = was.Axes[from]
		for row := range f.Affine {
			f.Affine[row][to], f.QForm[row][to] = was.Affine[row][from], was.QForm[row][from]
		}
	}
}

func (a *Affine) slice(column int, first, stride float64) {
	for row := range a {
		a[row][3] += float64(first * a[row][column])
		a[row][column] *= stride
	}
}
