package conv

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

type float interface{ float32 | float64 }

// transform is the argument of the Winograd kernels, which convert one vector of
// adjacent cells in each of several planes. Strides count bytes.
type transform struct {
	pixels, points       unsafe.Pointer
	pixelRow, pixelPlane int
	point, pointPlane    int
	planes               int
	// notFinite is set by toPixels, with a bit for each cell that has a NaN or an infinity.
	notFinite uint64
}

func (k *kernels) toPoints(t *transform) {
	switch {
	case k.level != isa.Go:
		vectorToPoints(k.level, k.size, t)
	case k.size == 4:
		goToPoints[float32](t)
	default:
		goToPoints[float64](t)
	}
}

func (k *kernels) toPixels(t *transform) {
	switch {
	case k.level != isa.Go:
		vectorToPixels(k.level, k.size, t)
	case k.size == 4:
		goToPixels[float32](t)
	default:
		goToPixels[float64](t)
	}
}

func (t *transform) pixelsAt(plane, row int) unsafe.Pointer {
	return unsafe.Add(t.pixels, plane*t.pixelPlane+row*t.pixelRow)
}

func pointOf[T float](t *transform, plane, i, j int) *T {
	return (*T)(unsafe.Add(t.points, plane*t.pointPlane+(4*i+j)*t.point))
}

func unfold[T float](a, b, c, d T) [4]T { return [4]T{a - c, b + c, c - b, b - d} }

func fold[T float](a, b, c, d T) (even, odd T) { return a + b + c, b - c - d }

func goToPoints[T float](t *transform) {
	for plane := range t.planes {
		var rows [4][4]T
		for i := range rows {
			d := (*[4]T)(t.pixelsAt(plane, i))
			rows[i] = unfold(d[0], d[1], d[2], d[3])
		}
		for j := range 4 {
			for i, value := range unfold(rows[0][j], rows[1][j], rows[2][j], rows[3][j]) {
				*pointOf[T](t, plane, i, j) = value
			}
		}
	}
}

func goToPixels[T float](t *transform) {
	for plane := range t.planes {
		var even, odd [4]T
		for i := range 4 {
			even[i], odd[i] = fold(*pointOf[T](t, plane, i, 0), *pointOf[T](t, plane, i, 1), *pointOf[T](t, plane, i, 2), *pointOf[T](t, plane, i, 3))
		}
		upper, lower := (*[2]T)(t.pixelsAt(plane, 0)), (*[2]T)(t.pixelsAt(plane, 1))
		upper[0], lower[0] = fold(even[0], even[1], even[2], even[3])
		upper[1], lower[1] = fold(odd[0], odd[1], odd[2], odd[3])
		if math.IsNaN(float64(upper[0]*0 + upper[1]*0 + lower[0]*0 + lower[1]*0)) {
			t.notFinite = 1
		}
	}
}
