package gemm

import "unsafe"

// number is a type to compute in. Signed integers wrap as the unsigned ones do.
type number interface {
	uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// goLanes is the width of the portable kernels' "vectors".
const goLanes = 4

func load[T number](p unsafe.Pointer, offset int) T { return *(*T)(unsafe.Add(p, offset)) }

func store[T number](p unsafe.Pointer, offset int, sum T, accumulate int) {
	to := (*T)(unsafe.Add(p, offset))
	if accumulate == 1 {
		sum += *to
	}
	*to = sum
}

// goTiles is the portable tile kernel.
func goTiles[T number](t *tileRun) {
	size := int(unsafe.Sizeof(T(0)))
	cols := (t.vectors-1)*goLanes + t.lastLanes
	for tile := range t.count {
		a, b, c := unsafe.Add(t.a, tile*t.aNext), unsafe.Add(t.b, tile*t.bNext), unsafe.Add(t.c, tile*t.cNext)
		for i := 0; i < t.rows; i += 2 {
			for j := 0; j < cols; j += goLanes {
				height, width := min(2, t.rows-i), min(goLanes, cols-j)
				sums := twoByFour[T](t, unsafe.Add(a, i*t.aRow), unsafe.Add(b, j*size), height, width)
				for row := range height {
					for col, sum := range sums[row][:width] {
						store(c, (i+row)*t.cRow+(j+col)*size, sum, t.accumulate)
					}
				}
			}
		}
	}
}

// twoByFour repeats the last row and column of a smaller tile, so that one loop rounds every element.
func twoByFour[T number](t *tileRun, a0, b0 unsafe.Pointer, height, width int) [2][goLanes]T {
	size := int(unsafe.Sizeof(T(0)))
	a1 := unsafe.Add(a0, (height-1)*t.aRow)
	b1, b2, b3 := unsafe.Add(b0, min(1, width-1)*size), unsafe.Add(b0, min(2, width-1)*size), unsafe.Add(b0, (width-1)*size)
	var s00, s01, s02, s03, s10, s11, s12, s13 T
	for n, i, j := t.depth, 0, 0; n > 0; n, i, j = n-1, i+t.aStep, j+t.bStep {
		x0, x1 := load[T](a0, i), load[T](a1, i)
		y := load[T](b0, j)
		s00, s10 = s00+x0*y, s10+x1*y
		y = load[T](b1, j)
		s01, s11 = s01+x0*y, s11+x1*y
		y = load[T](b2, j)
		s02, s12 = s02+x0*y, s12+x1*y
		y = load[T](b3, j)
		s03, s13 = s03+x0*y, s13+x1*y
	}
	return [2][goLanes]T{{s00, s01, s02, s03}, {s10, s11, s12, s13}}
}

func rowOf[T number](first unsafe.Pointer, offset, n int) []T {
	return unsafe.Slice((*T)(unsafe.Add(first, offset)), n)
}

// goDots is the portable dot kernel.
func goDots[T number](d *dotRun) {
	for i := range d.xs {
		for j := range d.ys {
			sum := dot(rowOf[T](d.x, i*d.xRow, d.depth), rowOf[T](d.y, j*d.yRow, d.depth))
			store(d.out, i*d.outX+j*d.outY, sum, d.accumulate)
		}
	}
}

func dot[T number](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i := range x {
		s0 += x[i] * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// anyBoth is the dot kernel for bools.
func anyBoth(d *dotRun) {
	for i := range d.xs {
		for j := range d.ys {
			out := (*uint8)(unsafe.Add(d.out, i*d.outX+j*d.outY))
			x, y := rowOf[uint8](d.x, i*d.xRow, d.depth), rowOf[uint8](d.y, j*d.yRow, d.depth)
			found := *out & uint8(d.accumulate)
			for k := 0; k < len(x) && found == 0; k++ {
				found = x[k] & y[k]
			}
			*out = found
		}
	}
}
