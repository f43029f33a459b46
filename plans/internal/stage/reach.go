package stage

import (
	"math"

	"github.com/troupe-array/troupe/plans/internal/graph"
)

// Reach estimates the interval of one axis that position p of a domain needs:
// from Steps·p + Lo up to Steps·p + Hi. Nil steps are all 0.
type Reach struct {
	Steps  []float64
	Lo, Hi float64
	// Rough is set if the interval may miss an index at either end, or lie elsewhere.
	Rough bool
}

// Through is the reach of what spans read from a space with the given reach.
func Through(reach []Reach, spans []graph.Span) []Reach {
	out := make([]Reach, len(spans))
	for axis, span := range spans {
		r := Reach{Lo: float64(span.Lo), Hi: float64(span.Hi)}
		for _, term := range span.Terms {
			from, step := reach[term.Axis], float64(term.Step)
			a, b := step*from.Lo, step*(from.Hi-1)
			r.Lo, r.Hi = r.Lo+min(a, b), r.Hi+max(a, b)
			r.Steps, r.Rough = addScaled(r.Steps, from.Steps, step), r.Rough || from.Rough
		}
		if span.Divisor > 1 {
			d := float64(span.Divisor)
			r = Reach{addScaled(nil, r.Steps, 1/d), math.Floor(r.Lo / d), math.Floor((r.Hi-1)/d) + 1, true}
		}
		if span.Cuts != nil {
			r = Reach{Steps: addScaled(nil, r.Steps, 1e-9), Hi: float64(span.Chunk)}
		}
		if span.Starts != nil {
			r = Reach{Steps: addScaled(nil, r.Steps, 1e-9), Hi: float64(longestRun(span.Starts))}
		}
		r.Rough = r.Rough || !span.Linear()
		out[axis] = r
	}
	return out
}

func longestRun(starts []int) (longest int) {
	for i, end := range starts[1:] {
		longest = max(longest, end-starts[i])
	}
	return longest
}

// addScaled is a + scale*b. It changes neither, and may return either.
func addScaled(a, b []float64, scale float64) []float64 {
	if b == nil || scale == 0 {
		return a
	}
	if a == nil && scale == 1 {
		return b
	}
	sum := make([]float64, len(b))
	copy(sum, a)
	for i, v := range b {
		sum[i] += scale * v
	}
	return sum
}

// Step is how far the interval moves with one axis of the domain.
func (r Reach) Step(axis int) float64 {
	if r.Steps == nil {
		return 0
	}
	return r.Steps[axis]
}

// Advance is how far the interval moves from one tile to the next. It is 0 for a fixed interval.
func (r Reach) Advance(tile []int) float64 {
	advance := 0.0
	for i, step := range r.Steps {
		advance += math.Abs(step) * float64(tile[i])
	}
	return advance
}

// Length is the length of the interval that a tile needs, on an axis of the given size.
func (r Reach) Length(tile []int, size int) float64 {
	length := r.Hi - r.Lo
	for i, step := range r.Steps {
		length += math.Abs(step) * float64(tile[i]-1)
	}
	return max(min(length, float64(size)), 0)
}

// Range is the interval that a whole domain needs, on an axis of the given size.
func (r Reach) Range(domain []int, size int) (lo, hi int) {
	first, last := r.Lo, r.Hi
	for i, step := range r.Steps {
		far := step * float64(domain[i]-1)
		first, last = first+min(far, 0), last+max(far, 0)
	}
	return int(min(max(math.Floor(first), 0), float64(size))), int(max(min(math.Ceil(last), float64(size)), 0))
}

// Volume is the number of elements that a tile needs of an array.
func Volume(reach []Reach, tile, shape []int) float64 {
	volume := 1.0
	for axis, r := range reach {
		volume *= r.Length(tile, shape[axis])
	}
	return volume
}

// Lead is the axis of the domain with which the interval moves furthest, or -1.
func (r Reach) Lead() int {
	lead, furthest := -1, 0.0
	for axis, step := range r.Steps {
		if math.Abs(step) > furthest {
			lead, furthest = axis, math.Abs(step)
		}
	}
	return lead
}
