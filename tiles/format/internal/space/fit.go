package space

import (
	"math"
	"slices"
)

// LPS converts between ITK's world, whose axes point left, posterior and superior, and a frame's.
var LPS = [3]float64{-1, -1, 1}

// Unoriented is the frame of a volume of which only spacings are known, which ITK lays along its own world's axes.
// The given axes, up to three, are spatial. A negative spacing reverses one.
func Unoriented(spacing []float64, spatial []int) *Frame {
	f := &Frame{Axes: [3]int{-1, -1, -1}}
	for _, s := range spacing {
		f.Along = append(f.Along, Axis{Spacing: Distance(s)})
	}
	copy(f.Axes[:], spatial)
	for column, axis := range f.Axes {
		if f.Affine[column][column] = LPS[column]; axis < 0 {
			continue
		}
		if f.Affine[column][column] *= f.Along[axis].Spacing; spacing[axis] < 0 {
			f.Affine[column][column], f.Oriented = -f.Affine[column][column], true
		}
	}
	return f
}

// Distance is a spacing from a file as a positive number, or 1 if it is missing.
func Distance(spacing float64) float64 {
	if spacing == 0 || math.IsNaN(spacing) || math.IsInf(spacing, 0) {
		return 1
	}
	return math.Abs(spacing)
}

// Fit is the frame for an array with a given number of axes. One with fewer axes is taken to have
// lost the last of those that are not spatial, and then the last spatial ones. One with more has gained them at the end.
func (f *Frame) Fit(rank int) *Frame {
	if f == nil {
		f = Unoriented(nil, nil)
	}
	if rank == len(f.Along) {
		return f
	}
	moves, spare, to := make([]Move, len(f.Along)), rank-f.Spatial(), 0
	for axis := range moves {
		moves[axis].To = -1
		spatial := slices.Contains(f.Axes[:], axis)
		if !spatial {
			spare--
		}
		if to < rank && (spatial || spare >= 0) {
			moves[axis], to = Move{To: to, Step: 1}, to+1
		}
	}
	fit := f.Moved(rank, moves)
	fit.Oriented = f.Oriented
	return fit
}

// Restacked takes a third axis that planes of a volume have gained for the one that they had lost.
func (f *Frame) Restacked() *Frame {
	if !f.Cut || len(f.Along) != 3 || f.Spatial() != 2 {
		return f
	}
	axis, stacked := 3-f.Axes[0]-f.Axes[1], *f
	if f.Along[axis].Kind != "" {
		return f
	}
	stacked.Along, stacked.Axes[2] = slices.Clone(f.Along), axis
	stacked.Along[axis].Spacing = f.Affine.Length(2)
	stacked.SortColumns()
	return &stacked
}

// Complete fills the columns from the given one on with unit vectors, at right angles to those before them.
func (a *Affine) Complete(from int) {
	switch from {
	case 0:
		a[0][0] = 1
		fallthrough
	case 1:
		least := 1
		for row := range a {
			if math.Abs(a[row][0]) < math.Abs(a[least][0]) {
				least = row
			}
		}
		var basis [3]float64
		basis[least] = 1
		a.setUnit(1, cross(cross(a.column(0), basis), a.column(0)))
		fallthrough
	case 2:
		a.setUnit(2, cross(a.column(0), a.column(1)))
	}
}

// Rotation is the columns at unit length, and whether they are at right angles.
// If they are left-handed the third is reversed, and handedness is -1.
func (a *Affine) Rotation() (r Affine, handedness float64, orthogonal bool) {
	for column := range 3 {
		r.setUnit(column, a.column(column))
	}
	volume := dot(cross(r.column(0), r.column(1)), r.column(2))
	handedness = math.Copysign(1, volume)
	for row := range r {
		r[row][2] *= handedness
	}
	const tolerance = 1e-8 // an angle of about 1e-4
	return r, handedness, math.Abs(volume) > 1-tolerance
}

func (a *Affine) column(i int) [3]float64 { return [3]float64{a[0][i], a[1][i], a[2][i]} }

func (a *Affine) setUnit(column int, v [3]float64) {
	length := Distance(math.Sqrt(dot(v, v)))
	for row := range a {
		a[row][column] = v[row] / length
	}
}

func dot(u, v [3]float64) float64 {
	return float64(u[0]*v[0]) + float64(u[1]*v[1]) + float64(u[2]*v[2])
}

func cross(u, v [3]float64) (w [3]float64) {
	for i := range w {
		j, k := (i+1)%3, (i+2)%3
		w[i] = float64(u[j]*v[k]) - float64(u[k]*v[j])
	}
	return w
}
