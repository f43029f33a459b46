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
func (p *product) byDots(team *Team) {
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
			team.dots(dotWork{p.kernels, p.c.from(i, 0), x, y, p.b.cols, inner.len(), p.adds(k)}, rows)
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

// dotWork is the dot products of the rows of x with the rows of y, of which there are ys.
type dotWork struct {
	kernels
	c, x, y               block
	ys, depth, accumulate int
}

// rows computes those of c from lo up to hi.
func (w *dotWork) rows(lo, hi int) {
	run := dotRun{
		xRow: w.x.row, yRow: w.y.row, outX: w.c.row, outY: w.c.col,
		xNext: 4 * w.x.row, outNext: 4 * w.c.row, xAhead: streamingAhead, depth: w.depth, accumulate: w.accumulate,
	}
	group := hi - lo
	if group > 1 {
		run.xAhead = rowsAhead(w.x.row, 4)
	}
	if w.ys > w.widest {
		group = 4 // several passes, which must find the rows in cache
	}
	for i := w.quarters(run, lo, hi); i < hi; i += group {
		run.x, run.xs = w.x.at(i, 0), min(group, hi-i)
		for j := 0; j < w.ys; j += w.widest {
			run.y, run.ys, run.out = w.y.at(j, 0), min(w.widest, w.ys-j), w.c.at(i, j)
			if w.dtype == nd.Bool {
				anyBoth(&run)
			} else {
				w.dots(&run)
			}
		}
	}
}

// quarters takes a row from each quarter of a long range at a time, and returns the first row that is left. Four
// streams keep the processor's own prefetcher busier than one, which reads memory about a fifth faster.
func (w *dotWork) quarters(run dotRun, lo, hi int) int {
	const longStream = 16 << 10
	quarter := (hi - lo) / 4
	if w.level == isa.Go || w.ys > w.widest || quarter*w.x.row < longStream {
		return lo
	}
	run.x, run.xs, run.y, run.ys, run.out = w.x.at(lo, 0), 4*quarter, w.y.at(0, 0), w.ys, w.c.at(lo, 0)
	run.xRow, run.xNext, run.outX, run.outNext, run.xAhead = quarter*w.x.row, w.x.row, quarter*w.c.row, w.c.row, 2*nd.Line
	w.dots(&run)
	return lo + 4*quarter
}
