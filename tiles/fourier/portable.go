package fourier

import "unsafe"

type float interface{ float32 | float64 }

func portable[T float]() *kernels {
	return &kernels{
		size: int(unsafe.Sizeof(T(0))), vector: 64,
		radices: map[int]kernel{2: radix2[T], 4: radix4[T]}, odd: oddRadix[T],
		load: moves{load[T], load[T], load[T], load[T]}, store: moves{store[T], store[T], store[T], store[T]},
		turn: turn[T], untangle: untangle[T],
		untangleLine: untangleLine[T], untangleRest: untangleLine[T], multiply: multiply[T], multiplyRest: multiply[T],
	}
}

// A number is a complex number of either precision.
type number[T float] struct{ re, im T }

func (x number[T]) plus(y number[T]) number[T] { return number[T]{x.re + y.re, x.im + y.im} }

func (x number[T]) minus(y number[T]) number[T] { return number[T]{x.re - y.re, x.im - y.im} }

func (x number[T]) times(y number[T]) number[T] {
	return number[T]{x.re*y.re - x.im*y.im, x.re*y.im + x.im*y.re}
}

// crossed is x - i*y and x + i*y.
func (x number[T]) crossed(y number[T]) (number[T], number[T]) {
	return number[T]{x.re + y.im, x.im - y.re}, number[T]{x.re - y.im, x.im + y.re}
}

func at[T any](base unsafe.Pointer, offset int) *T { return (*T)(unsafe.Add(base, offset)) }

func numbers[T float](base unsafe.Pointer, n int) []number[T] {
	return unsafe.Slice((*number[T])(base), n)
}

// A lane is one of a panel's, from one of its points on.
type lane[T float] struct {
	first  unsafe.Pointer
	vector int
}

func laneOf[T float](t *task, panel unsafe.Pointer, point, i int) lane[T] {
	return lane[T]{unsafe.Add(panel, point*2*t.vector+i*int(unsafe.Sizeof(T(0)))), t.vector}
}

func (l lane[T]) get(point int) number[T] {
	return number[T]{*at[T](l.first, point*2*l.vector), *at[T](l.first, (point*2+1)*l.vector)}
}

func (l lane[T]) put(point int, x number[T]) {
	*at[T](l.first, point*2*l.vector), *at[T](l.first, (point*2+1)*l.vector) = x.re, x.im
}

// A stage joins, in each of count blocks of the panel, radix transforms of span points. Each butterfly has radix-1
// twiddles among the factors, unless the span is 1. The step is the distance from its first point to its last.
func eachButterfly[T float](t *task, body func(first int, twiddles []number[T])) {
	for block := range t.count {
		for j := range t.span {
			var twiddles []number[T]
			if t.span > 1 {
				twiddles = numbers[T](t.factors, t.span*(t.radix-1))[j*(t.radix-1):]
			}
			body(block*t.radix*t.span+j, twiddles)
		}
	}
}

func radix2[T float](t *task) {
	eachButterfly(t, func(first int, twiddles []number[T]) {
		for i := range t.lanes {
			l := laneOf[T](t, t.panel, first, i)
			x, y := l.get(0), l.get(t.span)
			if twiddles != nil {
				y = y.times(twiddles[0])
			}
			l.put(0, x.plus(y))
			l.put(t.span, x.minus(y))
		}
	})
}

func radix4[T float](t *task) {
	eachButterfly(t, func(first int, twiddles []number[T]) {
		for i := range t.lanes {
			l, span := laneOf[T](t, t.panel, first, i), t.span
			a, b, c, d := l.get(0), l.get(span), l.get(2*span), l.get(3*span)
			if twiddles != nil {
				b, c, d = b.times(twiddles[0]), c.times(twiddles[1]), d.times(twiddles[2])
			}
			second, fourth := a.minus(c).crossed(b.minus(d))
			a, b = a.plus(c), b.plus(d)
			l.put(0, a.plus(b))
			l.put(span, second)
			l.put(2*span, a.minus(b))
			l.put(3*span, fourth)
		}
	})
}

// oddRadix has its cosines and sines in other, as [weightsOf] lays them out, and room for radix+1 points in data.
func oddRadix[T float](t *task) {
	half := t.radix / 2
	weights, room := numbers[T](t.other, (half+half%2)*half), numbers[T](t.data, 2*half)
	sums, differences := room[:half], room[half:]
	eachButterfly(t, func(first int, twiddles []number[T]) {
		for i := range t.lanes {
			l := laneOf[T](t, t.panel, first, i)
			total := l.get(0)
			for q := range half {
				x, y := l.get((q+1)*t.span), l.get((t.radix-q-1)*t.span)
				if twiddles != nil {
					x, y = x.times(twiddles[q]), y.times(twiddles[t.radix-q-2])
				}
				sums[q], differences[q] = x.plus(y), x.minus(y)
				total = total.plus(sums[q])
			}
			for k := range half {
				even, odd := l.get(0), number[T]{}
				for q, sum := range sums {
					w := weights[k/2*2*half+2*q+k%2]
					even = even.plus(number[T]{w.re * sum.re, w.re * sum.im})
					odd = odd.plus(number[T]{w.im * differences[q].re, w.im * differences[q].im})
				}
				low, high := even.crossed(odd)
				l.put((k+1)*t.span, low)
				l.put((t.radix-k-1)*t.span, high)
			}
			l.put(0, total)
		}
	})
}

// eachReal pairs count real numbers of each line with their vectors in the panel. An element has so many parts,
// and elements are a step apart. Places are placeStep apart, and swap is flipped in each.
func eachReal[T float](t *task, visit func(vector []T, first unsafe.Pointer)) {
	for j := range t.count {
		place := int(*at[int32](t.places, j*t.placeStep)) ^ t.swap
		second := t.parts - 1
		visit(unsafe.Slice(at[T](t.panel, place), t.lanes), unsafe.Add(t.data, j>>second*t.step+j&second*int(unsafe.Sizeof(T(0)))))
	}
}

func load[T float](t *task) {
	eachReal(t, func(vector []T, first unsafe.Pointer) {
		for i := range vector {
			vector[i] = *at[T](first, i*t.next)
		}
	})
}

func store[T float](t *task) {
	scale := *at[T](unsafe.Pointer(&t.scale), 0)
	eachReal(t, func(vector []T, first unsafe.Pointer) {
		for i, x := range vector {
			*at[T](first, i*t.next) = scale * x
		}
	})
}

// turn multiplies each of count points by that of another panel in data, and by one of the factors.
func turn[T float](t *task) {
	for i := range t.lanes {
		l, by := laneOf[T](t, t.panel, 0, i), laneOf[T](t, t.data, 0, i)
		for k, factor := range numbers[T](t.factors, t.count) {
			l.put(k, l.get(k).times(by.get(k).times(factor)))
		}
	}
}

// directed conjugates a factor if the sign is -1.
func directed[T float](t *task, factor number[T]) number[T] {
	return number[T]{factor.re, factor.im * *at[T](unsafe.Pointer(&t.sign), 0)}
}

// untangled takes points k and n/2-k of the transform of n reals taken in pairs, and -i times the kth root. It gives twice
// those points of the reals' own transform. With the conjugate factor, it goes the other way.
func untangled[T float](x, y, factor number[T]) (number[T], number[T]) {
	y.im = -y.im
	sum, turned := x.plus(y), x.minus(y).times(factor)
	return sum.plus(turned), number[T]{sum.re - turned.re, turned.im - sum.im}
}

// untangle takes count pairs of a panel's points, whose places run up from places and down from other.
func untangle[T float](t *task) {
	for k, factor := range numbers[T](t.factors, t.count) {
		vector := func(places unsafe.Pointer, offset int) []T {
			return unsafe.Slice(at[T](t.panel, int(*at[int32](places, offset))^t.swap), t.lanes)
		}
		a, b, c, d := vector(t.places, 8*k), vector(t.places, 8*k+4), vector(t.other, -8*k), vector(t.other, -8*k+4)
		for i := range a {
			x, y := untangled(number[T]{a[i], b[i]}, number[T]{c[i], d[i]}, directed(t, factor))
			a[i], b[i], c[i], d[i] = x.re, x.im, y.re, y.im
		}
	}
}

// untangleLine takes count pairs from data to panel, which are lines here. The first pair is a span apart.
// Each factor is multiplied by the scale.
func untangleLine[T float](t *task) {
	last := t.span / int(unsafe.Sizeof(number[T]{}))
	in, out, scale := numbers[T](t.data, last+1), numbers[T](t.panel, last+1), *at[number[T]](unsafe.Pointer(&t.scale), 0)
	for k, factor := range numbers[T](t.factors, t.count) {
		out[k], out[last-k] = untangled(in[k], in[last-k], directed(t, factor.times(scale)))
	}
}

// multiply sets count numbers of the line in panel to those of data times the factors.
func multiply[T float](t *task) {
	in, out := numbers[T](t.data, t.count), numbers[T](t.panel, t.count)
	for k, factor := range numbers[T](t.factors, t.count) {
		out[k] = in[k].times(directed(t, factor))
	}
}
