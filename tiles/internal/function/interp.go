package function

import (
	"math"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindInterp evaluates, at its first argument, the straight lines through the points of the next two, which it reads whole.
// Beyond them it gives the fourth and the fifth. All are float64.
func bindInterp(spec Spec) (Func, error) {
	return Func{Run: func(b *Block) error {
		out, xp, fp := nd.As[float64](b.Out.Bytes()), vectorOf(&b.Args[1]), vectorOf(&b.Args[2])
		left, right, last := vectorOf(&b.Args[3]).at(0), vectorOf(&b.Args[4]).at(0), b.Args[1].Shape[0]-1
		lowest, highest := xp.at(0), xp.at(last)
		density := float64(last) / (highest - lowest)
		// Most places lie on the line of the one before.
		from, to, start, slope := math.NaN(), 0.0, 0.0, 0.0
		for i, x := range nd.As[float64](rowMajor(b.Args[0], b.Out.Bytes())) {
			switch {
			case x > from && x < to:
			case x < lowest:
				out[i] = left
				continue
			case x > highest:
				out[i] = right
				continue
			default:
				// Evenly spaced points need no search.
				segment := min(max(int((x-lowest)*density), 0), last)
				next := min(segment+1, last)
				if hit := xp.at(segment) <= x && x < xp.at(next); !hit {
					segment = xp.lastUpTo(x, last+1)
					next = min(segment+1, last)
				}
				from, to, start = xp.at(segment), xp.at(next), fp.at(segment)
				if slope = slopeOf(to-from, start, fp.at(next)); x == from {
					out[i] = start
					continue
				}
			}
			out[i] = float64(slope*(x-from)) + start
		}
		return nil
	}}, spec.check(5, 0)
}

// slopeOf has a line from an infinite value stay there, unless it ends in another or in NaN.
func slopeOf(run, from, to float64) float64 {
	if from == to || math.IsInf(from, 0) && to-to == 0 {
		return 0
	}
	return (to - from) / run
}

// A vector is float64 elements with any stride.
type vector struct {
	data           []float64
	offset, stride int
}

func vectorOf(v *nd.View) vector {
	if len(v.Shape) == 0 {
		return vector{nd.As[float64](v.Data), v.Offset, 0}
	}
	return vector{nd.As[float64](v.Data), v.Offset, v.Strides[0]}
}

func (v vector) at(i int) float64 { return v.data[v.offset+i*v.stride] }

// lastUpTo finds the last of n ascending elements that is not above x, or else the first.
func (v vector) lastUpTo(x float64, n int) (found int) {
	for n > 1 {
		half, step := n/2, 0
		if v.at(found+half) <= x {
			step = 1
		}
		found, n = found+half&-step, n-half
	}
	return found
}
