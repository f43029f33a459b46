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

// together is how many points go through each step of an interpolation, which keeps its loops free of choices.
const together = 128

// A cluster is points whose taps start in the slab.
type cluster struct {
	count int
	// rows has where each one's results go, and starts where its first tap is.
	rows, starts [together]int
	// weights has those of each axis's taps, and shares their products over the axes before one.
	weights [][together][MostTaps]float64
	shares  [][together]float64
}

// Interpolate sets a row of out for each point. A coordinate's whole part is the index of its first tap.
// A point whose taps start in another slab gets zeros.
func (s *Spline) Interpolate(out []float64, coordinates [][]float64) {
	points, width := len(coordinates[0]), len(out)/len(coordinates[0])
	c := &cluster{weights: make([][together][MostTaps]float64, len(coordinates)), shares: make([][together]float64, len(coordinates))}
	for i := range together {
		c.shares[0][i] = 1
	}
	for from := 0; from < points; from += together {
		to := min(from+together, points)
		clear(out[from*width : to*width])
		s.locate(c, coordinates, from, to)
		for axis := 0; axis < len(coordinates) && len(s.Pieces) > 1; axis++ {
			s.weigh(c.weights[axis][:c.count], coordinates[axis], c.rows[:c.count])
		}
		s.addTaps(out, width, c, 0, s.Offset)
	}
}

// firstTap takes a NaN to 0.
func firstTap(coordinate float64, limit int) int {
	if coordinate >= float64(limit) {
		return limit
	} else if coordinate > 0 {
		return int(coordinate)
	}
	return 0
}

func (s *Spline) locate(c *cluster, coordinates [][]float64, from, to int) {
	count, limit, stride := 0, s.Limits[0], s.Strides[0]
	for i, at := range coordinates[0][from:to] {
		if first := firstTap(at, limit); first >= s.From && first < s.To {
			c.rows[count], c.starts[count] = from+i, (first-s.From)*stride
			count++
		}
	}
	c.count = count
	for axis := 1; axis < len(coordinates); axis++ {
		column, limit, stride := coordinates[axis], s.Limits[axis], s.Strides[axis]
		for i, row := range c.rows[:count] {
			c.starts[i] += firstTap(column[row], limit) * stride
		}
	}
}

// weigh and addRun spell out the usual orders.
func (s *Spline) weigh(weights [][MostTaps]float64, column []float64, rows []int) {
	for i, row := range rows {
		w, x := &weights[i], column[row]-math.Floor(column[row])
		switch rest := 1 - x; len(s.Pieces) {
		case 2:
			w[0], w[1] = rest, x
		case 4:
			w[0], w[3] = rest*rest*rest*(1.0/6), x*x*x*(1.0/6)
			w[1], w[2] = x*x*(0.5*x-1)+2.0/3, rest*rest*(0.5*rest-1)+2.0/3
		default:
			for j, piece := range s.Pieces {
				sum := piece[0]
				for _, c := range piece[1:] {
					sum = sum*x + c
				}
				w[j] = sum
			}
		}
	}
}

// addTaps adds those of the axes from one on, at an offset from each point's first.
func (s *Spline) addTaps(out []float64, width int, c *cluster, axis, offset int) {
	if axis == len(c.weights)-1 || len(s.Pieces) == 1 {
		s.addRun(out, width, c, offset)
		return
	}
	for j := range s.Pieces {
		weights, before, after := &c.weights[axis], &c.shares[axis], &c.shares[axis+1]
		for i := range after[:c.count] {
			after[i] = before[i] * weights[i][j]
		}
		s.addTaps(out, width, c, axis+1, offset+j*s.Strides[axis])
	}
}

// addRun adds each point's taps along the last axis.
func (s *Spline) addRun(out []float64, width int, c *cluster, offset int) {
	last, data, taps := len(c.weights)-1, s.Data, len(s.Pieces)
	step, next, weights, shares := s.Strides[last], s.Strides[last+1], &c.weights[last], &c.shares[last]
	for i, start := range c.starts[:c.count] {
		row, at, w, share := out[c.rows[i]*width:][:width], start+offset, &weights[i], shares[i]
		switch taps {
		case 1:
			for k := range row {
				row[k] = data[at+k*next]
			}
		case 2:
			for k := range row {
				row[k] += share * (w[0]*data[at] + w[1]*data[at+step])
				at += next
			}
		case 4:
			for k := range row {
				row[k] += share * ((w[0]*data[at] + w[1]*data[at+step]) + (w[2]*data[at+2*step] + w[3]*data[at+3*step]))
				at += next
			}
		default:
			for k := range row {
				sum := 0.0
				for j, weight := range w[:taps] {
					sum += weight * data[at+k*next+j*step]
				}
				row[k] += share * sum
			}
		}
	}
}
