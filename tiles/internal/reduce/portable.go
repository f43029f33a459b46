package reduce

import "unsafe"

func portableKernels[T, R number](op operation) kernels {
	switch op {
	case opSum:
		return kernels{sumRows[T, R], sumColumns[T, R]}
	case opDeviations:
		return kernels{deviationRows[T], deviationColumns[T]}
	case opLocate:
		return kernels{locateRows[T], locateColumns[T]}
	}
	return kernels{
		rows: func(t *task) {
			for i := range t.rows {
				values[T](t.results, t.rows)[i] = fold(op, row[T](t, i))
			}
		},
		columns: func(t *task) {
			for i := range t.rows {
				combine(op, values[T](t.results, t.columns), row[T](t, i))
			}
		},
	}
}

func values[T number](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

func row[T number](t *task, i int) []T {
	return values[T](unsafe.Add(t.elements, i*t.stride), t.columns)
}

func isNaN[T number](v T) bool { return v != v } //nolint:gocritic,staticcheck // Only NaN differs from itself.

// same is equality under which NaN is NaN.
func same[T number](x, y T) bool { return x == y || isNaN(x) && isNaN(y) }

// ignoringNaN is opFmin or opFmax.
func ignoringNaN[T number](op operation, x, y T) T {
	if op == opFmin && y < x || op == opFmax && y > x || isNaN(x) {
		return y
	}
	return x
}

// fold reduces elements, of which there is at least one, by anything but a sum.
func fold[T number](op operation, elements []T) T {
	result, rest := elements[0], elements[1:]
	switch op {
	case opProd:
		for _, v := range rest {
			result *= v
		}
	case opMin:
		for _, v := range rest {
			result = min(result, v)
		}
	case opMax:
		for _, v := range rest {
			result = max(result, v)
		}
	default:
		for _, v := range rest {
			result = ignoringNaN(op, result, v)
		}
	}
	return result
}

// combine sets to[i] to op(to[i], from[i]).
func combine[T number](op operation, to, from []T) {
	to = to[:len(from)]
	switch op {
	case opSum:
		for i, v := range from {
			to[i] += v
		}
	case opProd:
		for i, v := range from {
			to[i] *= v
		}
	case opMin:
		for i, v := range from {
			to[i] = min(to[i], v)
		}
	case opMax:
		for i, v := range from {
			to[i] = max(to[i], v)
		}
	default:
		for i, v := range from {
			to[i] = ignoringNaN(op, to[i], v)
		}
	}
}

// leaf is the most elements that the recursive sums add in plain loops.
const leaf = 64

func sum[T, R number](elements []T) R {
	if n := len(elements); n > leaf {
		return sum[T, R](elements[:n/2]) + sum[T, R](elements[n/2:])
	}
	var a, b, c, d R
	for ; len(elements) >= 4; elements = elements[4:] {
		a, b, c, d = a+R(elements[0]), b+R(elements[1]), c+R(elements[2]), d+R(elements[3])
	}
	for _, v := range elements {
		a += R(v)
	}
	return (a + b) + (c + d)
}

func sumRows[T, R number](t *task) {
	for i := range t.rows {
		values[R](t.results, t.rows)[i] = sum[T, R](row[T](t, i))
	}
}

func sumColumns[T, R number](t *task) {
	sums := values[R](t.results, t.columns)
	for i := range t.rows {
		for j, v := range row[T](t, i) {
			sums[j] += R(v)
		}
	}
}

// squared rounds its product, which arm64 would otherwise fuse with a sum.
func squared(v float64) float64 { return float64(v * v) }

func deviations[T number](elements []T, centre float64) (total float64) {
	if n := len(elements); n > leaf/2 {
		return deviations(elements[:n/2], centre) + deviations(elements[n/2:], centre)
	}
	for _, v := range elements {
		total += squared(float64(v) - centre)
	}
	return total
}

func deviationRows[T number](t *task) {
	for i, centre := range values[float64](t.given, t.rows) {
		values[float64](t.results, t.rows)[i] = deviations(row[T](t, i), centre)
	}
}

func deviationColumns[T number](t *task) {
	sums, centres := values[float64](t.results, t.columns), values[float64](t.given, t.columns)
	for i := range t.rows {
		for j, v := range row[T](t, i) {
			sums[j] += squared(float64(v) - centres[j])
		}
	}
}

func locateRows[T number](t *task) {
	for i, wanted := range values[T](t.given, t.rows) {
		for j, v := range row[T](t, i) {
			if same(v, wanted) {
				values[int64](t.results, t.rows)[i] = int64(j)
				break
			}
		}
	}
}

func locateColumns[T number](t *task) {
	indices, wanted := values[int64](t.results, t.columns), values[T](t.given, t.columns)
	for i := t.rows - 1; i >= 0; i-- {
		for j, v := range row[T](t, i) {
			if same(v, wanted[j]) {
				indices[j] = int64(i)
			}
		}
	}
}
