package factor

import "math"

// A matrix of order up to narrow is eliminated in plain loops, since a batch may hold millions.
// They round as OpenBLAS does, so that the same matrices come out exactly singular.

// factorTiny is [lu.factor], but leaves L with its own sign.
func (f *lu[T]) factorTiny() {
	a, n := f.a.Data, f.a.Rows
	for j := range n {
		best, most := j, 0.0
		for i := range n {
			row, sum := a[i*n:][:n], T(0)
			for k, multiplier := range row[:min(i, j)] {
				sum += T(multiplier * a[k*n+j]) //nolint:unconvert // It forbids a fused multiply-add.
			}
			row[j] -= sum
			size := math.Abs(realPart(row[j]))
			if isComplex[T]() {
				size = roughSize(row[j])
			}
			if i >= j && size > most {
				best, most = i, size
			}
		}
		if best != j {
			swap(a[j*n:][:n], a[best*n:][:n])
			swap(f.sides.row(j), f.sides.row(best))
			f.swaps++
		}
		pivot := a[j*n+j]
		if pivot == 0 {
			f.singular = true
			return
		}
		reciprocal := 1 / pivot
		for at := (j+1)*n + j; at < len(a); at += n {
			if most < subnormalRisk {
				a[at] /= pivot
			} else {
				a[at] *= reciprocal
			}
		}
	}
}

// solveTiny follows factorTiny.
func (f *lu[T]) solveTiny() {
	a, n, x, width := f.a.Data, f.a.Rows, f.sides.Data, f.sides.Cols
	for i := 1; i < n; i++ {
		subtractRows(x[i*width:][:width], a[i*n:][:i], x)
	}
	for i := n - 1; i >= 0; i-- {
		row := x[i*width:][:width]
		subtractRows(row, a[i*n+i+1:(i+1)*n], x[(i+1)*width:])
		divide(row, a[i*n+i])
	}
}

// subtractRows takes packed rows, each times a weight.
func subtractRows[T Scalar](from, weights, rows []T) {
	for k, weight := range weights {
		for j, x := range rows[k*len(from):][:len(from)] {
			from[j] -= T(weight * x) //nolint:unconvert // It forbids a fused multiply-add.
		}
	}
}
