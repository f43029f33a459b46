package filter

import (
	"gonum.org/v1/gonum/floats"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A fold is a way to combine the elements of a window.
type fold int

const (
	sum fold = iota
	least
	greatest
)

func (f fold) of(a, b float64) float64 {
	switch f {
	case sum:
		return a + b
	case least:
		return min(a, b)
	}
	return max(a, b)
}

func (f fold) rows(into, from []float64) {
	switch from = from[:len(into)]; f {
	case sum:
		floats.Add(into, from)
	case least:
		for i, v := range from {
			into[i] = min(into[i], v)
		}
	default:
		for i, v := range from {
			into[i] = max(into[i], v)
		}
	}
}

// longWindow is the size from which two serial steps for each element beat vectors that double.
const longWindow = 64

// foldLine combines the windows along an axis, for a block that begins at some index of it.
func (j *job) foldLine(axis, at int, f fold) {
	a, width := j.Axes[axis], j.strides[axis]
	if a.Size < longWindow {
		j.foldByDoubling(axis, f)
		return
	}
	count := j.block[axis]
	for line := range nd.Count(j.block[:axis]) {
		in := j.values[(line*(count+2*a.reach())+a.reach()-a.Before)*width:]
		f.bySections(j.out[line*count*width:][:count*width], in, j.spare[:width], a.Size, at)
	}
}

// foldByDoubling doubles the length that each padded element stands for, and takes
// one such length for each binary digit of the window's.
func (j *job) foldByDoubling(axis int, f fold) {
	size, stride, done := j.Axes[axis].Size, j.strides[axis], 0
	for length := 1; length <= size; length *= 2 {
		if shift := length / 2 * stride; shift > 0 {
			f.rows(j.values[:len(j.values)-shift], j.values[shift:])
		}
		if size&length == 0 {
			continue
		}
		j.eachStretch(func(out []float64, window int) {
			if from := j.values[window+done*stride:][:len(out)]; done == 0 {
				copy(out, from)
			} else {
				f.rows(out, from)
			}
		})
		done += length
	}
}

// bySections is van Herk's method, on rows as wide as total. The whole axis is cut into sections of the window's
// size, so that a window is the end of one and the start of the next. Unlike a running sum, it subtracts nothing.
func (f fold) bySections(out, in, total []float64, size, at int) {
	width := len(total)
	for first, count := 0, len(out)/width; first < count; {
		end := first + size - (at+first)%size
		stop := min(end, count)
		if width == 1 {
			f.section(out[first:stop], in[first:end], in[end:stop+size-1])
			first = stop
			continue
		}
		row := func(rows []float64, i int) []float64 { return rows[i*width:][:width] }
		run := func(i, start int) {
			if i == start {
				copy(total, row(in, i))
			} else {
				f.rows(total, row(in, i))
			}
		}
		for i := end - 1; i >= first; i-- {
			if run(i, end-1); i < stop {
				copy(row(out, i), total)
			}
		}
		for i := end; i < stop+size-1; i++ {
			if run(i, end); i-size+1 >= first {
				f.rows(row(out, i-size+1), total)
			}
		}
		first = stop
	}
}

// section folds the windows that begin in a section's tail. The last of them ends where the next one's head does.
func (f fold) section(out, tail, head []float64) {
	total := tail[len(tail)-1]
	for i := len(tail) - 1; i > 0; i-- {
		if i < len(out) {
			out[i] = total
		}
		total = f.of(total, tail[i-1])
	}
	if out[0] = total; len(head) == 0 {
		return
	}
	total = head[0]
	for i, shift := 0, len(out)-len(head); ; i++ {
		if i+shift >= 0 {
			out[i+shift] = f.of(out[i+shift], total)
		}
		if i+1 == len(head) {
			return
		}
		total = f.of(total, head[i+1])
	}
}
