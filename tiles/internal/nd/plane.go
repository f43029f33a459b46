package nd

import "unsafe"

// A short row is covered by moves of one fixed width, of which the last steps
// back to end with the row. That costs far less than a call of memmove.

// longRow is the number of bytes from which a call pays.
const longRow = 128

// copyRows copies rows of n adjacent bytes.
func (p *plane) copyRows(n int) {
	switch {
	case n > longRow:
		for i := range p.rows.n {
			copy(bytesAt(p.to, i*p.rows.to, n), bytesAt(p.from, i*p.rows.from, n))
		}
	case n >= 16:
		copyShortRows[[16]byte](p.to, p.from, p.rows, n)
	case n >= 8:
		copyShortRows[[8]byte](p.to, p.from, p.rows, n)
	case n >= 4:
		copyShortRows[[4]byte](p.to, p.from, p.rows, n)
	default:
		copyShortRows[byte](p.to, p.from, p.rows, n)
	}
}

func bytesAt(p unsafe.Pointer, offset, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(p, offset)), n)
}

func at[T any](p unsafe.Pointer, offset int) *T { return (*T)(unsafe.Add(p, offset)) }

func copyShortRows[Move any](to, from unsafe.Pointer, rows loop, n int) {
	width := int(unsafe.Sizeof(*new(Move)))
	for i, last := 0, n-width; i < rows.n; i++ {
		to, from := unsafe.Add(to, i*rows.to), unsafe.Add(from, i*rows.from)
		for j := 0; j < last; j += width {
			*at[Move](to, j) = *at[Move](from, j)
		}
		*at[Move](to, last) = *at[Move](from, last)
	}
}

// fillRows repeats one element along each row.
func (p *plane) fillRows(size int) {
	switch n := p.columns.n * size; {
	case n < 8 || size > 8:
		p.copyScattered(size)
	case fillByVectors(p, size):
	case size == 1:
		fillRows[uint8](p.to, p.from, p.rows, n)
	case size == 2:
		fillRows[uint16](p.to, p.from, p.rows, n)
	case size == 4:
		fillRows[uint32](p.to, p.from, p.rows, n)
	default:
		fillRows[uint64](p.to, p.from, p.rows, n)
	}
}

func fillRows[T uint8 | uint16 | uint32 | uint64](to, from unsafe.Pointer, rows loop, n int) {
	repeat := ^uint64(0) / uint64(^T(0)) // a 1 in each element of a word
	for i := range rows.n {
		to, word := unsafe.Add(to, i*rows.to), uint64(*at[T](from, i*rows.from))*repeat
		for j := 0; j < n-8; j += 8 {
			*at[uint64](to, j) = word
		}
		*at[uint64](to, n-8) = word
	}
}

// copyScattered moves single elements. Where rows are short or the source runs
// down them, it works in blocks that stay in the cache.
func (p *plane) copyScattered(size int) {
	const strip, narrow, band = 32, 8, 256
	rows, columns := p.rows.n, p.columns.n
	switch {
	case columns < narrow && rows > columns:
		for i := 0; i < rows; i += band {
			block := p.part(i, 0, min(band, rows-i), columns)
			block.rows, block.columns = block.columns, block.rows
			block.copyElements(size)
		}
	case rows > 1 && abs(p.rows.from) < abs(p.columns.from):
		width := max(strip, band/rows)
		for j := 0; j < columns; j += width {
			block := p.part(0, j, rows, min(width, columns-j))
			block.copyElements(size)
		}
	default:
		p.copyElements(size)
	}
}

func (p *plane) copyElements(size int) {
	for i := range p.rows.n {
		CopyStrided(unsafe.Add(p.to, i*p.rows.to), unsafe.Add(p.from, i*p.rows.from), p.columns.to, p.columns.from, p.columns.n, size)
	}
}

// CopyStrided copies n elements of a size. The steps count bytes, and the caller has checked the bounds.
func CopyStrided(to, from unsafe.Pointer, toStep, fromStep, n, size int) {
	switch l := (loop{n, toStep, fromStep}); size {
	case 1:
		copyStrided[uint8](to, from, l)
	case 2:
		copyStrided[uint16](to, from, l)
	case 4:
		copyStrided[uint32](to, from, l)
	case 8:
		copyStrided[uint64](to, from, l)
	default:
		copyStrided[complex128](to, from, l)
	}
}

func copyStrided[T Element](to, from unsafe.Pointer, l loop) {
	const group = 4
	n, i, j, size := l.n, 0, 0, int(unsafe.Sizeof(*(*T)(to)))
	// Gathering has a loop of its own, since a processor predicts each load by its address in the code.
	for ; n >= group && l.to == size; n, i, j = n-group, i+group*size, j+group*l.from {
		to, from := (*[group]T)(unsafe.Add(to, i)), unsafe.Add(from, j)
		to[0], to[1], to[2], to[3] = *(*T)(from), *(*T)(unsafe.Add(from, l.from)), *(*T)(unsafe.Add(from, 2*l.from)), *(*T)(unsafe.Add(from, 3*l.from))
	}
	for ; n >= group; n, i, j = n-group, i+group*l.to, j+group*l.from {
		to, from := unsafe.Add(to, i), unsafe.Add(from, j)
		*(*T)(to) = *(*T)(from)
		*(*T)(unsafe.Add(to, l.to)) = *(*T)(unsafe.Add(from, l.from))
		*(*T)(unsafe.Add(to, 2*l.to)) = *(*T)(unsafe.Add(from, 2*l.from))
		*(*T)(unsafe.Add(to, 3*l.to)) = *(*T)(unsafe.Add(from, 3*l.from))
	}
	for ; n > 0; n, i, j = n-1, i+l.to, j+l.from {
		*(*T)(unsafe.Add(to, i)) = *(*T)(unsafe.Add(from, j))
	}
}
