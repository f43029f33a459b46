package filter

import "math"

// Envelope sets out[i] to the least of squares[j] + (spacing*(i-j))², which turns squared distances
// along the other axes into ones along this axis too. Room is twice as long as squares.
//
// It is Felzenszwalb and Huttenlocher's lower envelope of one parabola for each j.
func Envelope(out, squares []float64, spacing float64, room []float64) {
	// Parabola apexes[k] is the lowest from starts[k] on.
	apexes, starts := asKeys(room[:len(squares)])[:0], room[len(squares):][:0]
	for j, square := range squares {
		if math.IsInf(square, 1) {
			continue
		}
		start := math.Inf(-1)
		for k := len(apexes) - 1; k >= 0; k-- {
			i := int(apexes[k])
			if start = ((square-squares[i])/(spacing*spacing*float64(j-i)) + float64(i+j)) / 2; start > starts[k] {
				break
			}
			apexes, starts, start = apexes[:k], starts[:k], math.Inf(-1)
		}
		apexes, starts = append(apexes, int64(j)), append(starts, start)
	}
	if len(apexes) == 0 {
		copy(out, squares)
		return
	}
	for i := range out {
		for len(starts) > 1 && starts[1] < float64(i) {
			apexes, starts = apexes[1:], starts[1:]
		}
		gap := spacing * float64(int64(i)-apexes[0])
		out[i] = squares[apexes[0]] + float64(gap*gap)
	}
}
