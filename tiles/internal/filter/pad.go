package filter

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Mode says how an axis continues beyond its ends.
type Mode int

// The modes, shown for an axis a b c d.
const (
	Constant Mode = iota // k k | a b c d | k k
	Nearest              // a a | a b c d | d d
	Reflect              // b a | a b c d | d c
	Mirror               // c b | a b c d | c b
)

// Axis is a filter's extent along one axis of the array.
type Axis struct {
	// Length is the array's.
	Length int
	// The window has Size elements, and starts Before the element that it is for.
	Size, Before int
	Mode         Mode
}

// reach is the halo. It is the same on both sides, so that it holds whatever an end reflects.
func (a Axis) reach() int { return max(a.Before, a.Size-1-a.Before) }

// source is the index whose value stands at an index beyond the ends.
func (a Axis) source(i int) int {
	if a.Mode == Nearest || a.Length == 1 {
		return min(max(i, 0), a.Length-1)
	}
	period, turn := 2*a.Length, 2*a.Length-1
	if a.Mode == Mirror {
		period, turn = 2*a.Length-2, 2*a.Length-2
	}
	i = (i%period + period) % period
	return min(i, turn-i)
}

// padded is a block of the array with its whole halo, packed.
type padded struct {
	values         []float64
	shape, strides []int
}

func (f *Filter) paddedShape(block []int) []int {
	shape := make([]int, len(block))
	for axis, a := range f.Axes {
		shape[axis] = block[axis] + 2*a.reach()
	}
	return shape
}

// pad copies the part of a block's halo that lies in the array, and continues it.
func (f *Filter) pad(room []float64, block, at []int, in nd.View, inAt []int) padded {
	p := padded{shape: f.paddedShape(block)}
	p.values, p.strides = room[:nd.Count(p.shape)], nd.RowMajor(make([]int, len(block)), p.shape)
	inside := nd.View{DType: nd.Float64, Data: nd.BytesOf(p.values), Shape: in.Shape, Strides: p.strides}
	for axis, a := range f.Axes {
		inside.Offset += (inAt[axis] - at[axis] + a.reach()) * p.strides[axis]
	}
	nd.Copy(inside, in)
	for axis, a := range f.Axes {
		first := at[axis] - a.reach()
		for i := range p.shape[axis] {
			switch {
			case first+i >= 0 && first+i < a.Length:
			case a.Mode == Constant:
				p.eachRun(axis, i, func(run []float64, _ int) { fill(run, f.Fill) })
			default:
				shift := (a.source(first+i) - first - i) * p.strides[axis]
				p.eachRun(axis, i, func(run []float64, at int) { copy(run, p.values[at+shift:]) })
			}
		}
	}
	return p
}

// eachRun visits the runs of adjacent elements that have one index along an axis.
func (p *padded) eachRun(axis, index int, visit func(run []float64, at int)) {
	stride := p.strides[axis]
	for at := index * stride; at < len(p.values); at += p.shape[axis] * stride {
		visit(p.values[at:at+stride], at)
	}
}

func fill(values []float64, v float64) {
	for i := range values {
		values[i] = v
	}
}
