package factor

// triangleVectors puts the eigenvectors of what [multishift] leaves in the columns of x, a row of all of them at a time.
// Two conjugate vectors of a real matrix are stored as the parts of the first.
func triangleVectors[T Scalar](x, t Matrix[T], values []complex128, room Room[T]) {
	const band = 32
	n := t.Rows
	// startOf is the first row of the block on the diagonal that ends before some row.
	startOf := func(end int) int {
		if end > 1 && t.at(end-1, end-2) != 0 {
			return end - 2
		}
		return end - 1
	}
	clear(x.Data)
	for hi := n; hi > 0; {
		lo := startOf(max(hi-band, 1))
		room.multiply(x.rows(lo, hi).columns(hi, n), t.rows(lo, hi).columns(hi, n), x.square(hi, n), true)
		for end := hi; end > lo; end = startOf(end) {
			i := startOf(end)
			room.multiply(x.rows(i, end).columns(end, n), t.rows(i, end).columns(end, hi), x.rows(end, hi).columns(end, n), true)
			if x.row(i)[i] = 1; end-i == 2 {
				x.row(i + 1)[i+1] = fromReal[T](imag(values[i])) / t.at(i, i+1)
			}
			for j := end; j < n; {
				j += solveShifted(&x, &t, i, end-i, j, values[j])
			}
		}
		hi = lo
	}
}

// solveShifted divides the sums in some rows of the vector at column j by its value less the block of t in those rows.
// It shrinks a vector that grows too large, and returns how many columns the vector has.
func solveShifted[T Scalar](x, t *Matrix[T], i, rows, j int, value complex128) (columns int) {
	const tooLarge = 0x1p400
	// A repeated value leaves no gap.
	least, shrink := max(epsilon*roughSize(value), 1/tooLarge), 1.0
	var size float64
	var solved [4]T
	if columns = 1; imag(value) != 0 && !isComplex[T]() {
		columns = 2
	}
	if isComplex[T]() || rows+columns == 2 {
		gap := fromParts[T](parts(value)) - t.at(i, i)
		if roughSize(gap) < least {
			gap = fromReal[T](-least)
		}
		solved[0] = x.at(i, j) / gap
		size = roughSize(solved[0])
	} else {
		block, sums := flat(t.Data[t.Offset+i*t.Down+i:]), flat(x.Data[x.Offset+i*x.Down+j:])
		shrink, size, _ = routines.Dlaln2(false, rows, columns, least, -1, block, t.Down, 1, 1, sums, x.Down, -real(value), -imag(value), flat(solved[:]), 2)
	}
	factor := 1.0
	if size > tooLarge {
		factor = 1 / size
	}
	for k := 0; shrink*factor != 1 && k < j+columns; k++ {
		scale(x.row(k)[j:j+columns], fromReal[T](shrink*factor))
	}
	for k := range rows {
		for c := range columns {
			x.row(i + k)[j+c] = solved[2*k+c] * fromReal[T](factor)
		}
	}
	return columns
}
