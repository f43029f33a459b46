package function

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/neural"
)

// worthSharing is the multiplications for which another thread is worth asking.
const worthSharing = 32 << 10

var errCutRows = errors.New("its tiles cut a panel of weights or a page of the cache in two")

// roomForArgs is the scratch memory that [packArgs] may take.
func roomForArgs(args []nd.View) (bytes int) {
	for _, arg := range args {
		bytes += nd.WholeLines(arg.Len() * arg.DType.Size())
	}
	return bytes
}

// packArgs copies those of some arguments that are not packed, and returns the scratch memory that is left.
func packArgs(args []nd.View, scratch []byte) (packed [6][]byte, rest []byte) {
	for i, arg := range args {
		packed[i], scratch = adjacent(arg, scratch).Bytes(), scratch[roomForArgs(args[i:i+1]):]
	}
	return packed, scratch
}

// wholeRows reports whether every piece has all of the first argument's last axis.
func (b *Block) wholeRows() bool {
	return !slices.ContainsFunc(b.Pieces, func(p Piece) bool {
		return lastOf(p.View.Shape) != lastOf(b.Args[0].Shape) || lastOf(p.View.Strides) != 1
	})
}

// divide runs all the items, with the help of any idle threads.
func (b *Block) divide(items, grain int, run func(lo, hi int)) {
	if b.Divide == nil {
		run(0, items)
		return
	}
	b.Divide(items, grain, run)
}

// deal is divide for items that are each worth a thread. One that has run out takes those that the
// others have not reached, from the end, so all finish together though each mostly runs a range in order.
func (b *Block) deal(items int, run func(item int)) {
	var dealt atomic.Int64
	taken := make([]atomic.Bool, items)
	take := func(item int) {
		if !taken[item].Load() && !taken[item].Swap(true) {
			run(item)
		}
	}
	b.divide(items, 1, func(lo, hi int) {
		dealt.Add(int64(hi - lo))
		for item := lo; item < hi; item++ {
			take(item)
		}
		for item := items - 1; item >= 0 && int(dealt.Load()) == items; item-- {
			take(item)
		}
	})
}

// roomToQuantize is the scratch memory that [Block.multiply] takes for so many rows.
func (b *Block) roomToQuantize(rows, depth int) int {
	if b.Args[0].DType != nd.Int8 {
		return 0
	}
	return nd.WholeLines(4 * rows * neural.QuantizedLength(depth))
}

// multiply writes the block's columns of the product of x with one matrix of the pieces.
func (b *Block) multiply(out, x neural.Rows, matrix int, room []byte) {
	depth := x.Stride
	if size := b.roomToQuantize(x.Count, depth); size > 0 {
		from, length := x, neural.QuantizedLength(depth)
		x = rowsIn(room[:4*x.Count*length], length)
		b.divide(x.Count, max(worthSharing/depth, 1), func(lo, hi int) { neural.Quantize(x.From(lo, 0), from.From(lo, 0).First(hi-lo), depth) })
	}
	// A few rows cost no more than reading the weights, which wants long runs. Kernels take their panels in pairs.
	const fewRows, pair = 16, 2 * neural.PanelRows
	if x.Count <= fewRows || x.Count*depth < worthSharing/4 {
		b.divide((out.Stride+pair-1)/pair, max(2*worthSharing/(pair*depth), 1), func(lo, hi int) {
			b.multiplyColumns(out, x, matrix, depth, lo*pair, min(hi*pair, out.Stride))
		})
		return
	}
	// An item is a block of rows by four panels.
	const columns = 2 * pair
	across, blocks := (out.Stride+columns-1)/columns, (x.Count+neural.RowBlock-1)/neural.RowBlock
	b.deal(blocks*across, func(item int) {
		row, from := item/across*x.Count/blocks, item%across*columns
		count := (item/across+1)*x.Count/blocks - row
		b.multiplyColumns(out.From(row, 0), x.From(row, 0).First(count), matrix, depth, from, min(from+columns, out.Stride))
	})
}

func (b *Block) multiplyColumns(out, x neural.Rows, matrix, depth, lo, hi int) {
	for i := range b.Pieces {
		piece := &b.Pieces[i]
		axis, own := len(piece.At)-2, 0
		if axis > 0 {
			if own = matrix - piece.At[0]; own < 0 || own >= piece.View.Shape[0] {
				continue
			}
		}
		begins := piece.At[axis]*neural.PanelRows - lastOf(b.At)
		if from, to := max(lo, begins), min(hi, begins+piece.View.Shape[axis]*neural.PanelRows); from < to {
			panels := panelsOf(matrixOf(piece.View, own), depth)
			neural.Multiply(out.From(0, from), x, panels.Slice((from-begins)/neural.PanelRows, panels.Count), to-from)
		}
	}
}

func rowsIn(data []byte, length int) neural.Rows {
	values := nd.As[float32](data)
	return neural.Rows{Data: values, Count: len(values) / length, Stride: length}
}

// bindLinear multiplies the rows of its second argument by the transpose of a matrix that is held as panels.
func bindLinear(spec Spec) (Func, error) {
	if err := spec.check(2, 0); err != nil {
		return Func{}, err
	}
	depth := lastOf(spec.Args[1].Shape)
	return Func{
		Piecewise: true,
		Scratch:   func(b *Block) int { return roomForArgs(b.Args[1:]) + b.roomToQuantize(b.Args[1].Len()/depth, depth) },
		Run: func(b *Block) error {
			if !b.wholeRows() {
				return errCutRows
			}
			args, room := packArgs(b.Args[1:], b.Scratch)
			b.multiply(rowsIn(b.Out.Bytes(), lastOf(b.Out.Shape)), rowsIn(args[0], depth), 0, room)
			return nil
		},
	}, spec.checkPanels(spec.Args[0], depth)
}

// bindExperts is linear with a stack of matrices, whose first has the number that its integer gives.
// The third argument is [..., choices], and names the matrix for each row of the result. Rows whose
// matrix is elsewhere are zeros. The second has a row for each choice, or one for all.
func bindExperts(spec Spec) (Func, error) {
	if err := spec.check(3, 1); err != nil {
		return Func{}, err
	}
	depth, first, held := lastOf(spec.Args[1].Shape), spec.param(0), spec.Args[0].Shape[0]
	tokens := func(b *Block) int { return b.Args[2].Len() / lastOf(b.Args[2].Shape) }
	return Func{
		Piecewise: true,
		Scratch: func(b *Block) int {
			return roomForArgs(b.Args[1:]) + 4*tokens(b)*(depth+lastOf(b.Out.Shape)) + b.roomToQuantize(tokens(b), depth)
		},
		Run: func(b *Block) error {
			if !b.wholeRows() {
				return errCutRows
			}
			args, room := packArgs(b.Args[1:], b.Scratch)
			x, out, width := nd.As[float32](args[0]), nd.As[float32](b.Out.Bytes()), lastOf(b.Out.Shape)
			routed, sharing := make([][]int, held), b.Args[2].Len()*depth/len(x)
			for row, choice := range nd.As[int64](args[1]) {
				if expert := int(choice) - first; 0 <= expert && expert < held {
					routed[expert] = append(routed[expert], row)
				}
			}
			clear(out)
			for expert, all := range routed {
				for rows := range slices.Chunk(all, tokens(b)) {
					taken := rowsIn(room[:4*len(rows)*depth], depth)
					given := rowsIn(room[4*len(taken.Data):][:4*len(rows)*width], width)
					for i, row := range rows {
						copy(taken.Data[i*depth:], x[row/sharing*depth:][:depth])
					}
					b.multiply(given, taken, expert, room[4*len(rows)*(depth+width):])
					for i, row := range rows {
						copy(out[row*width:], given.Data[i*width:][:width])
					}
				}
			}
			return nil
		},
	}, spec.checkPanels(spec.Args[0], depth)
}
