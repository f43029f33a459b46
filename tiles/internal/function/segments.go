package function

import (
	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindSegments reduces, as Data says, the rows of its first argument from each of the int64 positions in its second
// up to the next. One that the next does not exceed gives its own row. The positions are in range, and one more than the results.
func bindSegments(spec Spec) (Func, error) {
	if err := spec.check(2, 0); err != nil {
		return Func{}, err
	}
	op, err := combinerOf(spec)
	typed := arithmetics[spec.Out.DType]
	return Func{Scratch: func(b *Block) int { return byteLen(b.Args[0]) }, Run: func(b *Block) error {
		typed.segments(b, op)
		return nil
	}}, err
}

func (a arithmeticOn[T]) segments(b *Block, op combine.Op) {
	out, rows := nd.As[T](b.Out.Bytes()), nd.As[T](rowMajor(b.Args[0], b.Scratch))
	starts, at, step := nd.As[int64](b.Args[1].Data), b.Args[1].Offset, b.Args[1].Strides[0]
	width := len(out) / b.Out.Shape[0]
	for i := range b.Out.Shape[0] {
		lo := int(starts[at+i*step])
		hi := max(int(starts[at+(i+1)*step]), lo+1)
		if width == 1 && op == combine.Add {
			out[i] = sumInPairs(rows[lo:hi])
			continue
		}
		total := out[i*width:][:width]
		copy(total, rows[lo*width:])
		for row := lo + 1; row < hi; row++ {
			if width == 1 {
				total[0] = a.One(op, total[0], rows[row])
			} else {
				a.Row(op, total, total, rows[row*width:])
			}
		}
	}
}

// sumInPairs adds some values, with an error that grows only with the logarithm of their number.
func sumInPairs[T combine.Element](values []T) T {
	const run = 16
	if half := len(values) / 2; half > run {
		return sumInPairs(values[:half]) + sumInPairs(values[half:])
	}
	total := values[0]
	for _, v := range values[1:] {
		total += v
	}
	return total
}
