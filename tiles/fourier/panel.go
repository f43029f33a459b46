package fourier

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A ladder is the stages that transform a panel of a smooth length in place, by decimation in time.
type ladder struct {
	n      int
	stages []stage
	// These have the offsets in a panel of each point's two parts, before the stages and after them.
	// Both end with one more point, which a real transform needs.
	scrambled, natural []int32
}

type stage struct {
	run               kernel
	radix, span       int
	twiddles, weights []byte
}

func (k *kernels) radicesOf(n int) (radices []int) {
	take := func(radix int) {
		for ; n%radix == 0; n /= radix {
			radices = append(radices, radix)
		}
	}
	for k.radices[8] != nil && n%8 == 0 && n&-n != 16 { // two fours beat an eight and a two
		radices, n = append(radices, 8), n/8
	}
	take(4)
	for radix := 2; n > 1; radix++ {
		take(radix)
	}
	// The first stage has no twiddles, which saves most on the largest radix.
	slices.Sort(radices)
	slices.Reverse(radices)
	return radices
}

func (k *kernels) newLadder(n int) *ladder {
	l, order, roots := &ladder{n: n}, []int{0}, rootsOf(n)
	for _, radix := range k.radicesOf(n) {
		s := stage{run: k.radices[radix], radix: radix, span: len(order)}
		if s.run == nil {
			s.run = k.odd
		}
		if radix%2 != 0 {
			s.weights = k.weightsOf(radix)
		}
		stride := n / (s.span * radix)
		s.twiddles = k.table(s.span*(radix-1), func(i int) complex128 { return roots[i/(radix-1)*(i%(radix-1)+1)*stride] })
		joined := make([]int, s.span*radix)
		for j := range joined {
			joined[j] = j%radix*s.span + order[j/radix]
		}
		l.stages, order = append(l.stages, s), joined
	}
	l.scrambled, l.natural = make([]int32, 2*n+2), make([]int32, 2*n+2)
	for j, point := range append(order, n) {
		for part := range 2 {
			l.scrambled[2*j+part], l.natural[2*j+part] = int32((2*point+part)*k.vector), int32((2*j+part)*k.vector)
		}
	}
	return l
}

func rootsOf(n int) []complex128 {
	roots := make([]complex128, n)
	for i := range roots {
		roots[i] = root(i, n)
	}
	return roots
}

// weightsOf has a cosine and a sine for each pair of an odd radix's points and each pair of its outputs.
// The outputs go by twos, so the last may be there twice, the second time from its other end.
func (k *kernels) weightsOf(radix int) []byte {
	half, roots := radix/2, rootsOf(radix)
	return k.table((half+half%2)*half, func(i int) complex128 {
		output, point := i/(2*half)*2+i%2+1, i/2%half+1
		return roots[(radix-output)*point%radix]
	})
}

// A bench is what one thread needs to run kernels.
type bench struct {
	task
	*kernels
	// room has a panel, and before it the points that an odd radix sets aside.
	room, turns []byte
}

const asideBytes = (largestRadix + 1) * 2 * 64

// Benches are a megabyte at most, and any idle thread may need one, so they are not a task's scratch.
var benches = sync.Pool{New: func() any { return new(bench) }}

// newBench has room for a panel of so many points. It goes back to benches.
func (k *kernels) newBench(points int) *bench {
	b := benches.Get().(*bench)
	if need := asideBytes + points*2*k.vector; len(b.room) < need {
		b.room = nd.Aligned(need)
	}
	b.kernels, b.task.vector = k, k.vector
	return b
}

func (b *bench) release() {
	b.panel, b.data, b.factors, b.places, b.other = nil, nil, nil, nil, nil
	benches.Put(b)
}

// points is the memory of the panel, from one point up to another.
func (b *bench) points(from, to int) []byte {
	return b.room[asideBytes+from*2*b.kernels.vector : asideBytes+to*2*b.kernels.vector]
}

// climb runs the stages. Each block that fits the first cache is finished before the next begins.
func (b *bench) climb(stages []stage, first, n int) {
	const cached = 32 << 10
	if last := len(stages) - 1; last > 0 && n*2*b.kernels.vector > cached {
		for q := range stages[last].radix {
			b.climb(stages[:last], first+q*stages[last].span, stages[last].span)
		}
		stages = stages[last:]
	}
	b.panel, b.data = pointerTo(b.points(first, first+n)), pointerTo(b.room)
	for i := range stages {
		s := &stages[i]
		b.radix, b.span, b.count, b.step = s.radix, s.span, n/(s.radix*s.span), (s.radix-1)*s.span*2*b.kernels.vector
		b.factors, b.other = pointerTo(s.twiddles), pointerTo(s.weights)
		s.run(&b.task)
	}
}

// lines are side by side in memory. Their distances are in bytes.
type lines struct {
	first             unsafe.Pointer
	step, next, parts int
}

func (l lines) after(count int) lines {
	l.first = unsafe.Add(l.first, count*l.next)
	return l
}

// move takes count real numbers of each lane to their places in the panel, or from them.
// With a stride of 2, they are the real parts of its points.
func (b *bench) move(way *moves, l lines, count int, places []int32, stride int) {
	b.panel, b.data, b.places = pointerTo(b.points(0, 1)), l.first, pointerTo(places)
	b.count, b.step, b.next, b.parts, b.placeStep = count, l.step, l.next, l.parts, 4*stride
	switch element := l.parts * b.size; {
	case l.next == element || b.lanes == 1:
		b.filled = [2]int{min(b.lanes*l.parts, b.width), max(b.lanes*l.parts-b.width, 0)}
		if l.parts == 1 {
			way.reals(&b.task)
		} else {
			way.columns(&b.task)
		}
	case l.step == element && count >= b.width:
		for i := range b.width {
			b.rows[i] = min(i, b.lanes-1) * l.next
		}
		way.rows(&b.task)
		if last := count - b.width; count%b.width != 0 { // the last square overlaps the one before
			b.data, b.places, b.count = unsafe.Add(l.first, last*b.size), pointerTo(places[last*stride:]), b.width
			way.rows(&b.task)
		}
	default:
		way.strided(&b.task)
	}
}

// direct readies the bench for a forward transform or an inverse, whose results are scaled as they are stored.
func (b *bench) direct(inverse bool, scale float64) {
	b.swap = 0
	sign := 1.0
	if inverse {
		b.swap, sign = b.kernels.vector, -1
	}
	b.set(b.sign.Bytes(), 0, complex(sign, 0))
	b.set(b.scale.Bytes(), 0, complex(scale, 0))
}

// A Divide has run cover some items in ranges of at least grain, perhaps on several threads. It may be nil.
type Divide func(items, grain int, run func(lo, hi int))

// sharedPoints is the least work that is worth another thread's while.
const sharedPoints = 8192

// isWorth reports whether to share so many points of work.
func (d Divide) isWorth(points int) bool { return d != nil && points >= 2*sharedPoints }
