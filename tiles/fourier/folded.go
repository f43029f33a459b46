package fourier

import "github.com/troupe-array/troupe/tiles/internal/nd"

// folded reads a line as a matrix. Its columns are transformed, turned by roots of the whole length, and stored as
// rows. Transforming the columns of that, in place, leaves the result in order.
type folded struct {
	*kernels
	down, across *ladder
	roots        *Roots
	// The turn of a point is its lane's, from a panel, times its group's. Those are kept for a short line.
	laneTurns, groupTurns []byte
}

func (k *kernels) newFolded(n int) *folded {
	const longestKept = 1 << 16
	rows := Fold(n, k.width)
	f := &folded{kernels: k, down: k.newLadder(n / rows), roots: NewRoots(n)}
	if f.across = f.down; rows*rows != n {
		f.across = k.newLadder(rows)
	}
	// Each pair of lanes is written as if it were a complex number.
	f.laneTurns = k.table(f.down.n*k.width, func(i int) complex128 {
		point, lane := i/k.width, i%(k.width/2)*2
		x, y := f.roots.At(point*lane%n), f.roots.At(point*(lane+1)%n)
		if i%k.width < k.width/2 {
			return complex(real(x), real(y))
		}
		return complex(imag(x), imag(y))
	})
	if size := f.down.n * 2 * k.size; n <= longestKept {
		f.groupTurns = nd.Aligned(groups(rows, k.width) * size)
		for group := range groups(rows, k.width) {
			f.findTurns(f.groupTurns[group*size:], group)
		}
	}
	return f
}

func (f *folded) findTurns(turns []byte, group int) {
	if f.size == 4 {
		fillTurns(numbers[float32](pointerTo(turns), f.down.n), f.roots, group*f.width)
	} else {
		fillTurns(numbers[float64](pointerTo(turns), f.down.n), f.roots, group*f.width)
	}
}

func fillTurns[T float](turns []number[T], roots *Roots, step int) {
	for i := range turns {
		z := roots.At(i * step)
		turns[i] = number[T]{T(real(z)), T(imag(z))}
	}
}

func (f *folded) run(out, in, _ []byte, inverse bool, scale float64, divide Divide) {
	first, second := groups(f.across.n, f.width), groups(f.down.n, f.width)
	if !divide.isWorth(f.down.n * f.across.n) {
		f.firstPass(out, in, inverse, 0, first)
		f.secondPass(out, inverse, scale, 0, second)
		return
	}
	divide(first, groups(sharedPoints, f.width*f.down.n), func(lo, hi int) { f.firstPass(out, in, inverse, lo, hi) })
	divide(second, groups(sharedPoints, f.width*f.across.n), func(lo, hi int) { f.secondPass(out, inverse, scale, lo, hi) })
}

func (f *folded) firstPass(out, in []byte, inverse bool, lo, hi int) {
	n, columns, size := f.down.n, f.across.n, 2*f.size
	from, to := lines{pointerTo(in[:n*columns*size]), columns * size, size, 2}, lines{pointerTo(out[:n*columns*size]), size, n * size, 2}
	b := f.newBench(n)
	defer b.release()
	b.direct(inverse, 1)
	if f.groupTurns == nil && len(b.turns) < n*size {
		b.turns = nd.Aligned(n * size)
	}
	for group := lo; group < hi; group++ {
		b.lanes = min(f.width, columns-group*f.width)
		b.move(&f.load, from.after(group*f.width), 2*n, f.down.scrambled, 1)
		b.climb(f.down.stages, 0, n)
		turns := b.turns
		if f.groupTurns != nil {
			turns = f.groupTurns[group*n*size:]
		} else {
			f.findTurns(turns, group)
		}
		b.panel, b.data, b.factors, b.count = pointerTo(b.points(0, n)), pointerTo(f.laneTurns), pointerTo(turns), n
		f.turn(&b.task)
		b.move(&f.store, to.after(group*f.width), 2*n, f.down.natural, 1)
	}
}

func (f *folded) secondPass(out []byte, inverse bool, scale float64, lo, hi int) {
	n, columns, size := f.across.n, f.down.n, 2*f.size
	matrix := lines{pointerTo(out), columns * size, size, 2}
	b := f.newBench(n)
	defer b.release()
	b.direct(inverse, scale)
	for first := lo * f.width; first < hi*f.width; first += f.width {
		b.lanes = min(f.width, columns-first)
		b.move(&f.load, matrix.after(first), 2*n, f.across.scrambled, 1)
		b.climb(f.across.stages, 0, n)
		b.move(&f.store, matrix.after(first), 2*n, f.across.natural, 1)
	}
}
