package function

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Positions and values come in groups along their first axis, of which a block reads one.

// bindScatter reduces, as Data says, the rows of its second argument into the rows that the int64 positions
// in its first name. Index c of its first axis takes chunk c of the updates, whose length is Ints[0].
// A row that no position names has the bits in Ints[1:].
func bindScatter(spec Spec) (Func, error) {
	if err := spec.check(2, 2); err != nil {
		return Func{}, err
	}
	op, err := combinerOf(spec)
	typed, chunk := arithmetics[spec.Out.DType], spec.param(0)
	blank := make([]byte, spec.Out.DType.Size())
	copy(blank, nd.BytesOf(spec.Call.GetInts()[1:]))
	return Func{Scratch: packedUpdates, Run: func(b *Block) error {
		out := b.Out.Bytes()
		repeat(out, blank)
		size, rows := len(out)/b.Out.Shape[0], [2]int{b.At[1], b.At[1] + b.Out.Shape[1]}
		for c := range b.Out.Shape[0] {
			typed.scatter(b, op, out[c*size:][:size], rows, [2]int{c * chunk, min((c+1)*chunk, b.Args[0].Shape[1])})
		}
		return nil
	}}, err
}

// bindPut is its third argument, with the rows that the positions in its first name replaced by the rows of its second.
func bindPut(spec Spec) (Func, error) {
	typed := arithmetics[spec.Out.DType.Stored()]
	return Func{Scratch: packedUpdates, Run: func(b *Block) error {
		nd.Copy(b.Out, b.Args[2])
		typed.scatter(b, replace, b.Out.Bytes(), [2]int{b.At[0], b.At[0] + b.Out.Shape[0]}, [2]int{0, b.Args[0].Shape[1]})
		return nil
	}}, spec.check(3, 0)
}

// packedUpdates is room to pack updates that are rows. Single values are read where they lie.
func packedUpdates(b *Block) int {
	if len(b.Args[1].Shape) == 2 {
		return 0
	}
	return byteLen(b.Args[1])
}

// repeat fills out with copies of a pattern.
func repeat(out, pattern []byte) {
	for done := copy(out, pattern); done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// scatter applies an interval of the block's updates, in order, to the interval of rows that room holds.
func (a arithmeticOn[T]) scatter(b *Block, op combiner, room []byte, rows, updates [2]int) {
	out, positions, values := nd.As[T](room), &b.Args[0], &b.Args[1]
	width := nd.Count(values.Shape[2:])
	data, from, stride := nd.As[T](values.Data), values.Offset, values.Strides[1]
	if width > 1 {
		data, from, stride = nd.As[T](rowMajor(*values, b.Scratch)), 0, width
	}
	targets, step := nd.As[int64](positions.Data), positions.Strides[1]
	next, from := positions.Offset+updates[0]*step, from+updates[0]*stride
	first, count := rows[0], uint(rows[1]-rows[0])
	if width == 1 && op == add {
		for range updates[1] - updates[0] {
			if p := uint(int(targets[next]) - first); p < uint(len(out)) {
				out[p] += data[from]
			}
			next, from = next+step, from+stride
		}
		return
	}
	for range updates[1] - updates[0] {
		switch p := int(targets[next]) - first; {
		case uint(p) >= count:
		case width == 1:
			out[p] = a.combine(op, out[p], data[from])
		default:
			row := out[p*width:][:width]
			a.combineRow(op, row, row, data[from:])
		}
		next, from = next+step, from+stride
	}
}
