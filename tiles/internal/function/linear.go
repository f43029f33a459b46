package function

import (
	"errors"
	"slices"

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

// multiply writes the block's columns of the product of x with one matrix of the pieces.
func (b *Block) multiply(out, x neural.Rows, matrix int) {
	// Kernels like panels in pairs.
	const pair = 2 * neural.PanelRows
	first, width, depth := lastOf(b.At), out.Stride, x.Stride
	b.divide((width+pair-1)/pair, max(worthSharing/(pair*depth*x.Count), 1), func(lo, hi int) {
		for _, piece := range b.Pieces {
			axis, own := len(piece.At)-2, 0
			if axis > 0 {
				if own = matrix - piece.At[0]; own < 0 || own >= piece.View.Shape[0] {
					continue
				}
			}
			panels, begins := panelsOf(matrixOf(piece.View, own), depth), piece.At[axis]*neural.PanelRows-first
			from, to := max(lo*pair, begins), min(hi*pair, begins+panels.Count*neural.PanelRows, width)
			if from < to {
				panels = panels.Slice((from-begins)/neural.PanelRows, panels.Count)
				neural.Multiply(neural.Rows{Data: out.Data[from:], Count: out.Count, Stride: width}, x, panels, to-from)
			}
		}
	})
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
		Scratch:   func(b *Block) int { return roomForArgs(b.Args[1:]) },
		Run: func(b *Block) error {
			if !b.wholeRows() {
				return errCutRows
			}
			b.multiply(rowsIn(b.Out.Bytes(), lastOf(b.Out.Shape)), rowsIn(adjacent(b.Args[1], b.Scratch).Bytes(), depth), 0)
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
		Scratch:   func(b *Block) int { return roomForArgs(b.Args[1:]) + 4*tokens(b)*(depth+lastOf(b.Out.Shape)) },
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
					b.multiply(given, taken, expert)
					for i, row := range rows {
						copy(out[row*width:], given.Data[i*width:][:width])
					}
				}
			}
			return nil
		},
	}, spec.checkPanels(spec.Args[0], depth)
}
