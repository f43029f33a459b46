package function

import (
	"github.com/troupe-array/troupe/tiles/internal/combine"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindScan runs the reduction in Data along axis Ints[0], afresh in each chunk of length Ints[1].
// Regions hold whole chunks. A second argument has the value from which each chunk starts.
func bindScan(spec Spec) (Func, error) {
	if err := spec.check(1, 2); err != nil {
		return Func{}, err
	}
	op, err := combinerOf(spec)
	typed, axis, chunk := arithmetics[spec.Out.DType], spec.param(0), spec.param(1)
	fn := Func{Run: func(b *Block) error {
		typed.scan(b, op, axis, chunk)
		return nil
	}}
	if len(spec.Args) > 1 {
		fn.Scratch = func(b *Block) int { return byteLen(b.Args[1]) }
	}
	return fn, err
}

func (a arithmeticOn[T]) scan(b *Block, op combine.Op, axis, chunk int) {
	out, in := nd.As[T](b.Out.Bytes()), nd.As[T](rowMajor(b.Args[0], b.Out.Bytes()))
	var carries []T
	if len(b.Args) > 1 {
		carries = nd.As[T](rowMajor(b.Args[1], b.Scratch))
	}
	length, width := b.Out.Shape[axis], nd.Count(b.Out.Shape[axis+1:])
	for len(out) > 0 {
		for done := 0; done < length; done += chunk {
			if carries == nil {
				copy(out[:width], in)
			} else {
				a.Row(op, out[:width], carries, in)
				carries = carries[width:]
			}
			n := min(chunk, length-done) * width
			a.continueScan(op, out[:n], in[:n], width)
			out, in = out[n:], in[n:]
		}
	}
}

// continueScan fills the rows of out after the first.
func (a arithmeticOn[T]) continueScan(op combine.Op, out, in []T, width int) {
	total := out[0]
	switch {
	case width > 1:
		// Each element follows the one a row before it, which the same pass has written.
		a.Row(op, out[width:], out, in[width:])
	case op == combine.Add:
		for i := 1; i < len(in); i++ {
			total += in[i]
			out[i] = total
		}
	case op == combine.Multiply:
		for i := 1; i < len(in); i++ {
			total *= in[i]
			out[i] = total
		}
	case (op == combine.Least || op == combine.Greatest) && a.runExtreme != nil:
		a.runExtreme(op, out, in)
	default:
		for i := 1; i < len(in); i++ {
			total = a.One(op, total, in[i])
			out[i] = total
		}
	}
}

func runExtreme[T combine.Real](op combine.Op, out, in []T) {
	best := out[0]
	if op == combine.Least {
		for i := 1; i < len(in); i++ {
			best = min(best, in[i])
			out[i] = best
		}
		return
	}
	for i := 1; i < len(in); i++ {
		best = max(best, in[i])
		out[i] = best
	}
}
