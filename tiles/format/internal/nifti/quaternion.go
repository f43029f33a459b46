package nifti

import (
	"math"

	"github.com/troupe-array/troupe/tiles/format/internal/space"
)

// rotationOf is the rotation of the unit quaternion whose real part is not negative.
func rotationOf(b, c, d float64) space.Affine {
	// Near a half turn, the real part is lost in the rounding of the others.
	const noise = 3.6e-7
	var a float64
	if norm := b*b + c*c + d*d; 1-norm > noise {
		a = math.Sqrt(1 - norm)
	} else {
		norm = math.Sqrt(norm)
		b, c, d = b/norm, c/norm, d/norm
	}
	return space.Affine{
		{a*a + b*b - c*c - d*d, 2 * (b*c - a*d), 2 * (b*d + a*c)},
		{2 * (b*c + a*d), a*a + c*c - b*b - d*d, 2 * (c*d - a*b)},
		{2 * (b*d - a*c), 2 * (c*d + a*b), a*a + d*d - b*b - c*c},
	}
}

// quaternionOf inverts rotationOf.
func quaternionOf(r space.Affine) [3]float64 {
	// Each row is the quaternion times four times one of its parts. The largest part divides most accurately.
	products := [4][4]float64{
		{1 + r[0][0] + r[1][1] + r[2][2], r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1]},
		{r[2][1] - r[1][2], 1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0]},
		{r[0][2] - r[2][0], r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1]},
		{r[1][0] - r[0][1], r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2]},
	}
	largest := 0
	for i := range products {
		if products[i][i] > products[largest][largest] {
			largest = i
		}
	}
	q := products[largest]
	scale := 2 * math.Sqrt(q[largest])
	if q[0] < 0 {
		scale = -scale
	}
	return [3]float64{q[1] / scale, q[2] / scale, q[3] / scale}
}
