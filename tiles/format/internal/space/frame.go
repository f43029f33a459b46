// Package space places the voxels of a volume in the world, in a form that NIfTI and NRRD share.
package space

import (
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
	// Spacing is the distance between neighbours along each axis of the array.
	Spacing []float64
	// Unit and TimeUnit are symbols such as "mm" and "s", or empty.
	Unit, TimeUnit string

	// NIfTI has a second transform, the qform, and a code for what each transform leads to.
	QForm        Affine
	QCode, SCode int
	TimeOffset   float64

	// NRRD names the space in which it gives coordinates, or counts its dimensions, and names each axis's kind.
	Space      string
	Dimensions int
	Kinds      []string
}

// New is the frame of a three-dimensional volume with a given transform.
func New(a Affine) *Frame {
	return &Frame{Affine: a, Oriented: true, Axes: [3]int{0, 1, 2}, Spacing: []float64{a.Length(0), a.Length(1), a.Length(2)}}
}

// Length is the length of a column.
func (a *Affine) Length(column int) float64 {
	return math.Sqrt(dot(a.column(column), a.column(column)))
}

// Window is the frame of the slice that begins at start and takes every step-th voxel.
// Axes beyond the end of start begin at 0, and those beyond step have a step of 1.
func (f *Frame) Window(start, step []int) *Frame {
	window := *f
	window.Spacing = slices.Clone(f.Spacing)
	for axis := range f.Spacing {
		first, stride := 0.0, 1.0
		if axis < len(start) {
			first = float64(start[axis])
		}
		if axis < len(step) {
			stride = float64(step[axis])
		}
		window.Spacing[axis] *= math.Abs(stride)
		if column := slices.Index(f.Axes[:], axis); column >= 0 {
			window.Affine.slice(column, first, stride)
			window.QForm.slice(column, first, stride)
			window.Oriented = window.Oriented || first != 0 || stride != 1
		}
	}
	return &window
}

func (a *Affine) slice(column int, first, stride float64) {
	for row := range a {
		a[row][3] += float64(first * a[row][column])
		a[row][column] *= stride
	}
}
