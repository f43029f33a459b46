package nd

import "math"

func hasNaN(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }

// Displaces reports whether z replaces the least complex number so far, or the greatest. They are
// ordered by their real parts, and then by the imaginary ones. Of equal numbers and of NaNs, the first stays.
func Displaces(z, best complex128, greatest, nanWins bool) bool {
	if zNaN, bestNaN := hasNaN(z), hasNaN(best); zNaN || bestNaN {
		return zNaN != bestNaN && zNaN == nanWins
	}
	if greatest {
		z, best = best, z
	}
	return real(z) < real(best) || real(z) == real(best) && imag(z) < imag(best)
}
