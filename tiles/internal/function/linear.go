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

// roomToQuantize is the scratch memory that [Block.multiply] takes for so many rows.
func (b *Block) roomToQuantize(rows, depth int) int {
	if b.Args[0].DType != nd.Int8 {
		return 0
	}
	return nd.WholeLines(4 * rows * neural.QuantizedLength(depth))
}

// multiply writes the block's columns of the product of x with one matrix of the pieces.
func (b *Block) multiply(out, x neural.Rows, matrix int, room []byte) {
	if b.product == nil {
		b.product = newProduct(b)
	}
	p, depth := b.product, x.Stride
	p.operands = operands{out: out, x: x, matrix: matrix, depth: depth}
	if size := b.roomToQuantize(x.Count, depth); size > 0 {
		length := neural.QuantizedLength(depth)
		p.unrounded, p.x = x, rowsIn(room[:4*x.Count*length], length)
		b.divide(x.Count, max(worthSharing/depth, 1), p.round)
	}
	// A few rows cost no more than reading the weights, which wants long runs.
	const fewRows = 16
	if x.Count <= fewRows || x.Count*depth < worthSharing/4 {
		b.divide((out.Stride+pair-1)/pair, max(2*worthSharing/(pair*depth), 1), p.pairs)
	} else {
		p.across, p.down = (out.Stride+patchColumns-1)/patchColumns, (x.Count+neural.RowBlock-1)/neural.RowBlock
		b.divide(p.down*p.across*strips, 1, p.patches)
	}
	p.operands = operands{}
}

const (
	// Kernels take their panels in pairs. A patch of a product is a block of rows by two of those.
	pair, patchColumns = 2 * neural.PanelRows, 4 * neural.PanelRows
	// Threads take whole patches and, so as to finish together, strips of the last ones.
	strips = 2
)

// A product is the work that a block's threads share. It outlasts one use, since a token's hundreds would leave much garbage.
type product struct {
	*Block
	operands
	// Each does a range of its items.
	round, pairs, patches func(lo, hi int)
}

type operands struct {
	out, x, unrounded neural.Rows
	matrix, depth     int
	// across and down count the patches.
	across, down int
}

func newProduct(b *Block) *product {
	p := &product{Block: b}
	p.round = func(lo, hi int) { neural.Quantize(p.x.From(lo, 0), p.unrounded.From(lo, 0).First(hi-lo), p.depth) }
	p.pairs = func(lo, hi int) { p.multiplyColumns(p.out, p.x, lo*pair, hi*pair) }
	p.patches = func(lo, hi int) {
		for lo < hi {
			patch, end := lo/strips, min(lo-lo%strips+strips, hi)
			block, from := patch/p.across, patch%p.across*patchColumns
			first, last := p.rowAt(block*strips+lo-patch*strips), p.rowAt(block*strips+end-patch*strips)
			if lo = end; first < last {
				p.multiplyColumns(p.out.From(first, 0), p.x.From(first, 0).First(last-first), from, from+patchColumns)
			}
		}
	}
	return p
}

// rowAt is where a strip begins. All but the last have whole groups of rows.
func (p *product) rowAt(strip int) int {
	groups := (p.x.Count + neural.KernelRows - 1) / neural.KernelRows
	return min(strip*groups/(p.down*strips)*neural.KernelRows, p.x.Count)
}

func (p *product) multiplyColumns(out, x neural.Rows, lo, hi int) {
	for i := range p.Pieces {
		piece := &p.Pieces[i]
		axis, own := len(piece.At)-2, 0
		if axis > 0 {
			if own = p.matrix - piece.At[0]; own < 0 || own >= piece.View.Shape[0] {
				continue
			}
		}
		begins := piece.At[axis]*neural.PanelRows - lastOf(p.At)
		if from, to := max(lo, begins), min(hi, out.Stride, begins+piece.View.Shape[axis]*neural.PanelRows); from < to {
			panels := panelsOf(matrixOf(piece.View, own), p.depth)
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
