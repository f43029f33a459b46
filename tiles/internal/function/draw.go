package function

import (
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/variates"
)

// A drawing is a use of one of NumPy's samplers. Data names it, and Ints starts with whether it is
// RandomState's, its dtype, and the length of its rows. The first argument has marks of the generator.
// Each of the others is a parameter, with one value for all the draws or one for each.
type drawing struct {
	variates.Sampler
	row int
}

func bindDrawing(spec Spec, ints int, run func(d drawing, b *Block, marks []uint64, args []variates.Arg) error) (Func, error) {
	if err := spec.check(1, 3+ints); err != nil {
		return Func{}, err
	}
	sampler, err := variates.Find(string(spec.Call.GetData()), spec.param(0) != 0, uint8(spec.param(1)))
	if err != nil {
		return Func{}, err
	}
	d := drawing{sampler, spec.param(2)}
	return Func{
		Scratch: func(b *Block) (size int) {
			for _, arg := range b.Args {
				size += byteLen(arg)
			}
			return size
		},
		Run: func(b *Block) error {
			free := b.Scratch
			packed := func(v nd.View) []byte {
				data := rowMajor(v, free)
				free = free[len(data):]
				return data
			}
			marks, args := nd.As[uint64](packed(b.Args[0])), make([]variates.Arg, len(d.Parameters()))
			for i, param := range d.Parameters() {
				if v := &b.Args[1+i]; param.Vector {
					args[i] = variates.Vectors(packed(*v), laneLength(v))
				} else {
					args[i] = variates.Array(packed(*v))
				}
			}
			if err := d.Check(new(variates.Source), d.row, args); err != nil {
				return err
			}
			return run(d, b, marks, args)
		},
	}, spec.check(1+len(d.Parameters()), 0)
}

// bindDrawCheck is false, unless it fails for the parameters. It reads no marks.
func bindDrawCheck(spec Spec) (Func, error) {
	return bindDrawing(spec, 0, func(_ drawing, b *Block, _ []uint64, _ []variates.Arg) error {
		clear(b.Out.Bytes())
		return nil
	})
}

// bindDrawMarks starts from one mark, and gives that after each chunk from Ints[6] on. Ints[3:6] is the cutting.
func bindDrawMarks(spec Spec) (Func, error) {
	return bindDrawing(spec, 4, func(d drawing, b *Block, start []uint64, args []variates.Arg) error {
		source, err := variates.AtMark(start)
		if err == nil {
			cut, first := variates.Cutting{Lines: spec.param(3), Line: spec.param(4), Chunk: spec.param(5)}, spec.param(6)
			d.AppendMarks(nd.As[uint64](b.Out.Bytes())[:0], source, cut, first, first+b.Out.Shape[0], d.row, args)
		}
		return err
	})
}

// bindDraw makes the values. The marks lie on its axes up to Ints[3], with one for each chunk along that axis,
// and regions hold whole chunks. If Ints[3] is negative there is one mark, and the sampler jumps from it.
func bindDraw(spec Spec) (Func, error) {
	return bindDrawing(spec, 1, func(d drawing, b *Block, marks []uint64, args []variates.Arg) error {
		axis := spec.param(3)
		if axis < 0 {
			return d.jumping(b, spec.Out.Shape, marks, args)
		}
		lines, out := nd.Count(b.Out.Shape[:axis]), b.Out.Bytes()
		size, draws := len(out)/lines, b.Out.Len()/lines/d.row
		for line := range lines {
			source, err := variates.AtMark(marks[line*(len(marks)/lines):][:laneLength(&b.Args[0])])
			if err != nil {
				return err
			}
			d.Fill(source, out[line*size:][:size], d.row, variates.After(nil, args, line*draws))
		}
		return nil
	})
}

func (d drawing) jumping(b *Block, shape []int, mark []uint64, args []variates.Arg) error {
	source, err := variates.AtMark(mark)
	if err != nil {
		return err
	}
	out, size, passed := b.Out.Bytes(), b.Out.DType.Size(), 0
	var rest []variates.Arg
	eachRun(b, shape, func(offset, position, n int) {
		offset -= b.Out.Offset
		d.Skip(source, position-passed, 1, nil)
		rest = variates.After(rest[:0], args, offset)
		d.Fill(source, out[offset*size:][:n*size], 1, rest)
		passed = position + n
	})
	return nil
}
