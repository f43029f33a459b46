package nd

// loop is one axis of a copy.
type loop struct{ n, to, from int }

// Copy sets dst to src. They have one shape and element size, and do not overlap.
func Copy(dst, src View) {
	var room [8]loop
	loops := room[:0]
	for axis, n := range dst.Shape {
		next := loop{n, dst.Strides[axis], src.Strides[axis]}
		last := len(loops) - 1
		switch {
		case n == 0:
			return
		case n == 1:
		case last >= 0 && loops[last].to == n*next.to && loops[last].from == n*next.from:
			loops[last] = loop{loops[last].n * n, next.to, next.from}
		default:
			loops = append(loops, next)
		}
	}
	if len(loops) == 0 {
		loops = append(loops, loop{1, 1, 1})
	}
	// The axis along which the source is adjacent goes second to last, where it is blocked.
	for i := range len(loops) - 2 {
		if loops[i].from == 1 {
			loops[i], loops[len(loops)-2] = loops[len(loops)-2], loops[i]
		}
	}
	switch dst.DType.Size() {
	case 1:
		copyLoops(dst.Data, src.Data, dst.Offset, src.Offset, loops)
	case 2:
		copyLoops(As[uint16](dst.Data), As[uint16](src.Data), dst.Offset, src.Offset, loops)
	case 4:
		copyLoops(As[uint32](dst.Data), As[uint32](src.Data), dst.Offset, src.Offset, loops)
	default:
		copyLoops(As[uint64](dst.Data), As[uint64](src.Data), dst.Offset, src.Offset, loops)
	}
}

func copyLoops[T Element](dst, src []T, to, from int, loops []loop) {
	outer := loops[0]
	switch {
	case len(loops) == 1:
		copyRow(dst, src, to, from, outer)
	case len(loops) == 2 && outer.from == 1 && loops[1].from > 1:
		transpose(dst, src, to, from, outer, loops[1])
	default:
		for i := range outer.n {
			copyLoops(dst, src, to+i*outer.to, from+i*outer.from, loops[1:])
		}
	}
}

func copyRow[T Element](dst, src []T, to, from int, row loop) {
	if row.to == 1 && row.from == 1 {
		copy(dst[to:to+row.n], src[from:from+row.n])
		return
	}
	for range row.n {
		dst[to] = src[from]
		to, from = to+row.to, from+row.from
	}
}

// transpose works in strips, so that it uses whole cache lines on both sides.
func transpose[T Element](dst, src []T, to, from int, rows, columns loop) {
	const strip = 8
	for j := 0; j < columns.n; j += strip {
		part := loop{min(strip, columns.n-j), columns.to, columns.from}
		for i := range rows.n {
			copyRow(dst, src, to+i*rows.to+j*columns.to, from+i+j*columns.from, part)
		}
	}
}
