package order

import "math"

// Ranges are disjoint intervals of 2**Bits keys, in ascending order. None passes the largest key.
type Ranges struct {
	Starts []int64
	Bits   int
}

// Each visits, for each range, those of the keys that lie in it. It overwrites keys and spare.
func (r Ranges) Each(keys, spare []int64, visit func(i int, inside []int64)) {
	r.each(0, len(r.Starts), keys, spare[:len(keys)], visit)
}

func (r Ranges) each(lo, hi int, keys, spare []int64, visit func(i int, inside []int64)) {
	if lo == hi || len(keys) == 0 {
		return
	}
	middle := (lo + hi) / 2
	if first := r.Starts[middle]; first > math.MinInt64 {
		below := Split(spare, keys, first)
		r.each(lo, middle, spare[:below], keys[:below], visit)
		keys, spare = spare[below:], keys[below:]
	}
	if last := r.Starts[middle] + (1<<r.Bits - 1); last < math.MaxInt64 {
		inside := Split(spare, keys, last+1)
		r.each(middle+1, hi, spare[inside:], keys[inside:], visit)
		keys = spare[:inside]
	}
	visit(middle, keys)
}
