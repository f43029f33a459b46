package fourier

import (
	"math"
	"math/bits"
)

// root is exp(-2πi k/n).
func root(k, n int) complex128 {
	k %= n
	quarters := (4*k + n/2) / n
	rest := 4*k - quarters*n
	sin, cos := sincos(float64(rest), float64(n))
	// Taking a part from 0 leaves no negative zero.
	return [...]complex128{complex(cos, 0-sin), complex(0-sin, 0-cos), complex(0-cos, sin), complex(sin, cos)}[quarters%4]
}

// sincos takes the share x/n of a right angle, up to a half. Unlike package math it nearly always
// rounds correctly, which makes the transform of a short constant line exact.
func sincos(x, n float64) (sin, cos float64) {
	const high = 0x1.921fb54442d18p0
	share := x / n
	angle := float64(share * high)
	lost := math.FMA(share, high, -angle) + share*(math.Pi/2-high) + math.FMA(-share, n, x)/n*high
	square := float64(angle * angle)
	squareLost := math.FMA(angle, angle, -square) + 2*angle*lost
	// These are Taylor's series from their third terms on, over those terms.
	odd, even := 1.0, 1.0
	for k := 20.0; k > 4; k -= 2 {
		odd, even = 1-odd*square/(k*(k+1)), 1-even*square/(k*(k-1))
	}
	cube := float64(angle * square)
	sixth := cube / 6
	sixthLost := (math.FMA(-sixth, 6, cube) + math.FMA(angle, square, -cube) + angle*squareLost + lost*square) / 6
	sin, cos = angle-sixth, 1-float64(square/2)
	return sin + (angle - sin - sixth + lost - sixthLost + odd*cube*square/120),
		cos + (1 - cos - float64(square/2) - squareLost/2 + even*square*square/24)
}

// Roots has the nth roots of unity, in two tables of about √n.
type Roots struct {
	shift uint
	// A root is coarse * (1 + fine), which adds almost no error to that of coarse.
	coarse, fine []complex128
}

// NewRoots makes the tables.
func NewRoots(n int) *Roots {
	r := &Roots{shift: uint(max(bits.Len(uint(n))/2-2, 0))}
	for k := 0; k < n; k += 1 << r.shift {
		r.coarse = append(r.coarse, root(k, n))
	}
	for k := range 1 << r.shift {
		half := imag(root(k, 2*n))
		r.fine = append(r.fine, complex(-2*half*half, imag(root(k, n))))
	}
	return r
}

// At is exp(-2πi k/n), for a k from 0 up to but excluding n.
func (r *Roots) At(k int) complex128 {
	coarse := r.coarse[k>>(r.shift&63)]
	return coarse + coarse*r.fine[k&(len(r.fine)-1)]
}
