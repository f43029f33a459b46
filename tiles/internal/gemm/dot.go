package gemm

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// dotDepth is how many products are summed in lanes before they are added to C.
	dotDepth = 2048
	// dotColumns of that depth fit in either operand's scratch.
	dotColumns = 12
)

// dotRun is the argument of the dot kernels: the dot product of each of xs rows of X
// with each of ys rows of Y. Their elements are adjacent. Strides count bytes.
type dotRun struct {
	x, y, out      unsafe.Pointer
	xRow, yRow     int
	outX, outY     int
	xNext, outNext int // from one group of four rows to the next
	xAhead         int // how far beyond each load to prefetch
	xs, ys, depth  int
	accumulate     int
}

// suitsDots reports whether summing across lanes is cheap enough, when the smaller side has this many vectors.
func suitsDots(vectors, depth int) bool {
	return vectors == 1 || vectors <= dotColumns && depth >= 16*vectors
}

// byDots streams the rows of A past the few columns of B.
func (p *product) byDots() {
	columns := p.b.transposed()
	for k := 0; k < p.a.cols; k += dotDepth {
		inner := spanOf(k, dotDepth, p.a.cols)
		y, rows := p.adjacentRows(p.roomB, &columns, 0, inner)
		if rows < columns.rows {
			y = p.packRows(p.roomB, &columns, span{0, columns.rows}, inner)
		}
		for i := 0; i < p.a.rows; i += rows {
			var x block
			x, rows = p.adjacentRows(p.roomA, &p.a, i, inner)
			p.dotBlocks(p.c.from(i, 0), x, y, rows, inner)
		}
	}
}

// adjacentRows returns one or more rows of o from row i on, packed if their elements are not adjacent.
func (k *kernels) adjacentRows(room []byte, o *operand, i int, inner span) (b block, count int) {
	b, rows, cols := o.find(i, inner.lo)
	if (b.col == k.size || inner.len() == 1) && cols.covers(inner) {
		return b, rows.hi - i
	}
	rows = spanOf(i, len(room)/k.pitch(inner.len()), o.rows)
	return k.packRows(room, o, rows, inner), rows.len()
}

func (p *product) dotBlocks(c, x, y block, rows int, inner span) {
	run := dotRun{
		xRow: x.row, yRow: y.row, outX: c.row, outY: c.col,
		xNext: 4 * x.row, outNext: 4 * c.row, xAhead: streamingAhead, depth: inner.len(), accumulate: p.adds(inner.lo),
	}
	if rows > 1 {
		run.xAhead = rowsAhead(x.row, 4)
	}
	first, group := p.dotQuarters(run, c, x, y, rows), rows
	if p.b.cols > p.widest {
		group = 4 // several passes, which must find the rows in cache
	}
	for i := first; i < rows; i += group {
		run.x, run.xs = x.at(i, 0), min(group, rows-i)
		for j := 0; j < p.b.cols; j += p.widest {
			run.y, run.ys, run.out = y.at(j, 0), min(p.widest, p.b.cols-j), c.at(i, j)
			if p.dtype == nd.Bool {
				anyBoth(&run)
			} else {
				p.dots(&run)
			}
		}
	}
}

// dotQuarters takes a row from each quarter of a long X at a time, and returns how many rows that covers. Four
// streams keep the processor's own prefetcher busier than one, which reads memory about a fifth faster.
func (p *product) dotQuarters(run dotRun, c, x, y block, rows int) int {
	const longStream = 16 << 10
	quarter := rows / 4
	if p.level == isa.Go || p.b.cols > p.widest || quarter*x.row < longStream {
		return 0
	}
	run.x, run.xs, run.y, run.ys, run.out = x.at(0, 0), 4*quarter, y.at(0, 0), p.b.cols, c.at(0, 0)
	run.xRow, run.xNext, run.outX, run.outNext, run.xAhead = quarter*x.row, x.row, quarter*c.row, c.row, 2*line
	p.dots(&run)
	return 4 * quarter
}
