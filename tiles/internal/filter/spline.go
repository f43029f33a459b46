package filter

import "math"

// MostTaps is the number of coefficients that a spline of the highest order reads along an axis.
const MostTaps = 6

// A Spline interpolates a slab of coefficients. Its first axes have coordinates, and a last one is carried along.
type Spline struct {
	Data    []float64
	Offset  int
	Strides []int
	// Limits has, for each axis, the last index at which taps may start. The slab has those from From up to To of the first.
	Limits   []int
	From, To int
	// Pieces has each tap's weight, as the coefficients of a polynomial in a coordinate's fraction, highest first.
	Pieces [][]float64
}

// Interpolate sets a row of out for each point. A coordinate's whole part is the index of its first tap.
// A point whose taps start in another slab gets zeros.
func (s *Spline) Interpolate(out []float64, coordinates [][]float64) {
	taps, last, width := len(s.Pieces), len(coordinates)-1, len(out)/len(coordinates[0])
	// Each run of taps along the last axis has an offset and a weight.
	offsets := []int{0}
	for axis := range last {
		var more []int
		for j := range taps {
			for _, offset := range offsets {
				more = append(more, offset+j*s.Strides[axis])
			}
		}
		offsets = more
	}
	shares, step := make([]float64, len(offsets)+MostTaps), s.Strides[last]
	var weights [MostTaps]float64
	clear(out)
points:
	for i := range coordinates[0] {
		base, runs := s.Offset, 1
		shares[0] = 1
		for axis, column := range coordinates {
			whole, first := math.Floor(column[i]), 0
			if limit := s.Limits[axis]; whole >= float64(limit) {
				first = limit
			} else if whole > 0 {
				first = int(whole)
			}
			if axis == 0 {
				if first < s.From || first >= s.To {
					continue points
				}
				first -= s.From
			}
			base += first * s.Strides[axis]
			if s.weigh(&weights, column[i]-whole); axis == 0 && axis < last {
				runs, *(*[MostTaps]float64)(shares) = taps, weights
			} else if axis < last {
				for j := taps - 1; j >= 0; j-- {
					for r, share := range shares[:runs] {
						shares[j*runs+r] = share * weights[j]
					}
				}
				runs *= taps
			}
		}
		for k := range width {
			out[i*width+k] = s.blend(base+k*s.Strides[last+1], step, offsets, shares, &weights)
		}
	}
}

// weigh and blend spell out the two usual orders.
func (s *Spline) weigh(weights *[MostTaps]float64, x float64) {
	switch rest := 1 - x; len(s.Pieces) {
	case 2:
		weights[0], weights[1] = rest, x
	case 4:
		weights[0], weights[3] = rest*rest*rest*(1.0/6), x*x*x*(1.0/6)
		weights[1], weights[2] = x*x*(0.5*x-1)+2.0/3, rest*rest*(0.5*rest-1)+2.0/3
	default:
		for j, piece := range s.Pieces {
			w := piece[0]
			for _, c := range piece[1:] {
				w = w*x + c
			}
			weights[j] = w
		}
	}
}

func (s *Spline) blend(base, step int, offsets []int, shares []float64, w *[MostTaps]float64) (total float64) {
	data, taps := s.Data, len(s.Pieces)
	for r, offset := range offsets {
		at, sum := base+offset, 0.0
		switch taps {
		case 2:
			sum = w[0]*data[at] + w[1]*data[at+step]
		case 4:
			sum = (w[0]*data[at] + w[1]*data[at+step]) + (w[2]*data[at+2*step] + w[3]*data[at+3*step])
		default:
			for j, weight := range w[:taps] {
				sum += weight * data[at+j*step]
			}
		}
		total += shares[r] * sum
	}
	return total
}
