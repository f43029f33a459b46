package nd

import (
	"fmt"
	"unsafe"
)

// loop is one axis of a copy. Its strides count bytes.
type loop struct{ n, to, from int }

// plane is the two innermost loops of a copy.
type plane struct {
	to, from      unsafe.Pointer
	rows, columns loop
}

// part is so many rows and columns of p, from row i and column j on.
func (p plane) part(i, j, rows, columns int) plane {
	p.to, p.from = unsafe.Add(p.to, i*p.rows.to+j*p.columns.to), unsafe.Add(p.from, i*p.rows.from+j*p.columns.from)
	p.rows.n, p.columns.n = rows, columns
	return p
}

// Copy sets dst to src. They have one shape and element size, and do not overlap.
// Like indexing, it panics if a view reaches outside its data.
func Copy(dst, src View) {
	if dst.Len() == 0 {
		return
	}
	size := dst.DType.Size()
	if src.DType, src.Shape = dst.DType, dst.Shape; !dst.InBounds() || !src.InBounds() {
		panic(fmt.Sprintf("nd: a copy of %d elements reaches outside its %d or %d bytes", dst.Len(), len(dst.Data), len(src.Data)))
	}
	var room [8]loop
	loops := simplify(room[:0], &dst, &src)
	// The axis along which the source is adjacent goes second to last, where it is blocked.
	for i := range len(loops) - 2 {
		if loops[i].from == size {
			loops[i], loops[len(loops)-2] = loops[len(loops)-2], loops[i]
		}
	}
	copyLoops(unsafe.Pointer(&dst.Data[dst.Offset*size]), unsafe.Pointer(&src.Data[src.Offset*size]), loops, size)
}

// PackVector puts the elements of a vector, which has some, side by side. It has less to work out than [Copy].
func PackVector(to []byte, from *View) {
	n, size := from.Shape[0], from.DType.Size()
	_, _ = to[n*size-1], from.Data[(from.Offset+(n-1)*from.Strides[0]+1)*size-1]
	CopyStrided(unsafe.Pointer(&to[0]), unsafe.Pointer(&from.Data[from.Offset*size]), size, from.Strides[0]*size, n, size)
}

// simplify lists at least two loops, in the order in which dst is stored, and joins what it can.
func simplify(loops []loop, dst, src *View) []loop {
	size := dst.DType.Size()
	loops = append(loops, loop{1, size, size}, loop{1, size, size})
	for axis, n := range dst.Shape {
		if n == 1 {
			continue
		}
		loops = append(loops, loop{n, dst.Strides[axis] * size, src.Strides[axis] * size})
		for i := len(loops) - 1; i > 2 && abs(loops[i-1].to) < abs(loops[i].to); i-- {
			loops[i-1], loops[i] = loops[i], loops[i-1]
		}
	}
	joined := loops[:2]
	for _, next := range loops[2:] {
		if last := &joined[len(joined)-1]; len(joined) > 2 && last.to == next.n*next.to && last.from == next.n*next.from {
			*last = loop{last.n * next.n, next.to, next.from}
		} else {
			joined = append(joined, next)
		}
	}
	return joined[min(2, len(joined)-2):]
}

func abs(n int) int { return max(n, -n) }

func copyLoops(to, from unsafe.Pointer, loops []loop, size int) {
	if len(loops) > 2 {
		for i := range loops[0].n {
			copyLoops(unsafe.Add(to, i*loops[0].to), unsafe.Add(from, i*loops[0].from), loops[1:], size)
		}
		return
	}
	switch p := (plane{to, from, loops[0], loops[1]}); {
	case p.columns.to == size && p.columns.from == size:
		p.copyRows(p.columns.n * size)
	case p.columns.to == size && p.columns.from == 0:
		p.fillRows(size)
	case p.columns.to == size && p.rows.from == size && p.transpose(size):
	default:
		p.copyScattered(size)
	}
}
