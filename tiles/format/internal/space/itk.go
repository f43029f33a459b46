package space

import (
	"cmp"
	"math"
	"slices"
)

// ScannerCode says that a NIfTI transform leads to the scanner's coordinates.
const ScannerCode = 1

// factors convert NIfTI's units to ITK's, which are millimetres and seconds.
var factors = map[string]float64{"m": 1e3, "um": 1e-3, "ms": 1e-3, "us": 1e-6}

// AsITKSees is a NIfTI file's frame in the terms of a format that has one transform, and whose units ITK ignores.
func (f *Frame) AsITKSees() *Frame {
	if !f.FromNIfTI {
		return f
	}
	seen := *f
	seen.Along = slices.Clone(f.Along)
	if _, _, orthogonal := f.Affine.Rotation(); f.QCode > 0 && (f.SCode != ScannerCode || !orthogonal) && !f.Affine.near(&f.QForm) {
		seen.Affine = f.QForm
	}
	factor := cmp.Or(factors[f.Unit], 1)
	if factor != 1 {
		seen.Unit = "mm"
	}
	_, _, orthogonal := seen.Affine.Rotation()
	for column, axis := range f.Axes {
		scale := factor
		if axis >= 0 {
			seen.Along[axis].Spacing *= factor
			// A transform gives only the directions.
			if ratio := f.Along[axis].Spacing / seen.Affine.Length(column); orthogonal && math.Abs(ratio-1) > 1e-5 {
				scale *= ratio
			}
		}
		seen.Affine.slice(column, 0, scale)
		seen.Affine[column][3] *= factor
	}
	for i := range seen.Along {
		if along := &seen.Along[i]; along.Kind == "time" {
			along.Spacing *= cmp.Or(factors[f.TimeUnit], 1)
			along.Origin *= cmp.Or(factors[f.TimeUnit], 1)
		}
	}
	return &seen
}

// near reports whether two transforms differ only as much as a header's rounding makes them.
func (a *Affine) near(b *Affine) bool {
	for i := range 12 {
		if math.Abs(a[i/4][i%4]-b[i/4][i%4]) > 1e-5*max(1, math.Abs(a[i/4][i%4])) {
			return false
		}
	}
	return true
}

// Flattened is a plane's or a line's transform in a world of as few dimensions, which is the only one that ITK gives it.
// It reports false if the plane stands upright in that world, and then lays it along the world's axes.
func (f *Frame) Flattened() (flat Affine, ok bool) {
	n := f.Spatial()
	for column := range n {
		var direction [3]float64
		for row := range n {
			direction[row], flat[row][3] = f.Affine[row][column], f.Affine[row][3]
		}
		flat.setUnit(column, direction)
	}
	flat.Complete(n)
	ok = math.Abs(dot(cross(flat.column(0), flat.column(1)), flat.column(2))) > 1e-3
	if !ok {
		flat = Unoriented(nil, nil).Affine
	}
	for column, axis := range f.Axes[:n] {
		flat.slice(column, 0, f.Along[axis].Spacing)
	}
	return flat, ok
}
