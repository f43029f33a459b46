package neural

import (
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// QueryBlock is a good number of queries to attend together.
	QueryBlock = 48
	// slotBlock is how many scores of each query exist at a time. Blocks begin at multiples
	// of it, so that no bit depends on which queries go together.
	slotBlock = 16 * PageSlots
	// scoreStride keeps the rows of scores from sharing sets of the cache.
	scoreStride = slotBlock + PanelRows
	// A weight below the exponential of negligible is 0, since denormal numbers are slow.
	negligible = -60
)

// Query is one head of one token, which sees the slots from First up to End.
type Query struct {
	Vector, Turn, Out []float32
	First, End        int

	// greatest is the greatest score so far, and sum that of the weights relative to it.
	greatest, sum float32
}

// Attention is the memory in which one thread attends.
type Attention struct {
	Queries []Query

	dim                   int
	turned, scores, mixed Rows
}

var attentions = sync.Pool{New: func() any { return new(Attention) }}

// NewAttention lends one without queries, until [Attention.Release].
func NewAttention() *Attention {
	a, _ := attentions.Get().(*Attention)
	return a
}

// Release gives it back.
func (a *Attention) Release() {
	clear(a.Queries[:cap(a.Queries)])
	a.Queries = a.Queries[:0]
	attentions.Put(a)
}

func (r *Rows) resize(count, stride int) {
	*r = Rows{slices.Grow(r.Data[:0], count*stride)[:count*stride], count, stride}
}

func (r Rows) row(i int) []float32 { return r.Data[i*r.Stride:][:r.Stride] }

// Attend gives each query the mean of the values that it sees in one head's pages, weighted by the softmax of its scaled scores.
func (a *Attention) Attend(page func(number int) []float32, factor float32) {
	count, first, end := len(a.Queries), math.MaxInt, 0
	a.dim = len(a.Queries[0].Vector)
	a.turned.resize(count, a.dim)
	a.scores.resize(count, scoreStride)
	a.mixed.resize(count, wholePanels(a.dim))
	// A head's rows lie far apart, and mostly in another core's cache.
	for i := range a.Queries {
		nd.Prefetch(nd.BytesOf(a.Queries[i].Vector))
	}
	clear(a.mixed.Data)
	for i := range a.Queries {
		q := &a.Queries[i]
		rotate(a.turned.row(i), q.Vector, q.Turn, factor)
		nd.Prefetch(nd.BytesOf(q.Out))
		q.greatest, q.sum, first, end = -math.MaxFloat32, 0, min(first, q.First), max(end, q.End)
	}
	for lo, end := first-first%PanelRows, wholePanels(end); lo < end; {
		hi := min(lo-lo%slotBlock+slotBlock, end)
		eachPage(lo, hi, func(number, from, to, column int) {
			multiplyPage(a.scores.From(0, column), a.turned, keysOf(page(number), a.dim, from, to), false)
		})
		for i := range a.Queries {
			a.weigh(i, lo, hi)
		}
		eachPage(lo, hi, func(number, from, to, column int) {
			multiplyPage(a.mixed, a.scores.From(0, column), valuesOf(page(number), a.dim, from, to), true)
		})
		lo = hi
	}
	for i := range a.Queries {
		q := &a.Queries[i]
		scale(q.Out, a.mixed.row(i)[:a.dim], nil, 1/q.sum)
	}
}

// eachPage visits each page's part of some slots, which begins at a column of the scores.
func eachPage(lo, hi int, visit func(number, from, to, column int)) {
	for slot := lo; slot < hi; slot += PageSlots - slot%PageSlots {
		visit(slot/PageSlots, slot%PageSlots, min(slot%PageSlots+hi-slot, PageSlots), slot-lo)
	}
}

func multiplyPage(out, x Rows, w Panels, accumulate bool) {
	for done := 0; done < w.Count; {
		run := newRun(out.From(0, done*PanelRows), x, w.Slice(done, w.Count), accumulate)
		// The next page mostly follows this one.
		run.ahead = uintptr(run.weights) + uintptr(2*w.Count*w.Pitch)
		inGroups(w.DType, run, run.apart)
		done += run.streams * run.panels
	}
}

// weigh turns a query's scores for some slots into weights, and puts what it has mixed so far on their scale.
func (a *Attention) weigh(i, lo, hi int) {
	q, scores := &a.Queries[i], a.scores.row(i)[:hi-lo]
	for _, hidden := range [2][]float32{scores[:min(max(q.First, lo), hi)-lo], scores[min(max(q.End, lo), hi)-lo:]} {
		for j := range hidden {
			hidden[j] = float32(math.Inf(-1))
		}
	}
	run := weighRun{scores: unsafe.Pointer(&scores[0]), count: len(scores), greatest: q.greatest, least: negligible}
	if weigh(&run); run.greatest != q.greatest && q.sum != 0 {
		factor, mixed := float32(math.Exp(float64(q.greatest-run.greatest))), a.mixed.row(i)
		scale(mixed, mixed, nil, factor)
		q.sum *= factor
	}
	q.greatest, q.sum = run.greatest, q.sum+run.sum
}
