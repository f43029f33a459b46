package gemm

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// tileDepth is how many products are summed in registers before they are added to C.
	tileDepth = 256
	// A few rows times a wide matrix is bound by memory, which serves only so many streams at once.
	streamDepth, streamRows, streamCols = 16, 8, 128
	// boolDepth keeps a count of true products within a byte.
	boolDepth = 128
	// loneRowVectors gives a tile of one row enough sums to hide the latency of each.
	loneRowVectors = 8

	band           = 24       // a number of rows that every tile's height divides
	levelOneBytes  = 32 << 10 // what stays in the fastest cache
	cacheWay       = 4 << 10  // addresses that lie a multiple of it apart share a set of that cache
	streamingAhead = 4 << 10  // how far ahead to prefetch, to cover the latency of memory
)

// tileRun is the argument of the tile kernels: count tiles of C, each the product of
// a rows×depth block of A and a depth×cols block of B. Strides count bytes.
type tileRun struct {
	a, b, c             unsafe.Pointer
	aRow, aStep         int
	bStep, cRow         int
	aNext, bNext, cNext int // from one tile to the next
	aAhead, bAhead      int // how far beyond each load to prefetch
	count, depth, rows  int
	vectors, lastLanes  int // the columns: all vectors but the last are full
	accumulate          int
	// inTurn is 1 if the tiles are full, lie side by side, and are enough to prefetch one row of A each.
	// Fewer prefetches leave the rows in use in the cache.
	inTurn int
}

func tileDepthFor(m, n int) int {
	if min(m, n) <= streamRows && max(m, n) > streamCols && (m < n || n == 1) {
		return streamDepth
	}
	return tileDepth
}

// byTiles keeps a block of B in the L2 cache, and sweeps all rows of A over it.
func (p *product) byTiles(depth int) {
	if p.dtype == nd.Bool {
		depth = min(depth, boolDepth)
	}
	depth = min(depth, p.a.cols)
	for j := 0; j < p.b.cols; {
		cols := p.nextColumns(j, depth)
		for k := 0; k < p.a.cols; k += depth {
			inner := spanOf(k, depth, p.a.cols)
			s := sweep{&p.kernels, p.panelsOfB(inner, cols), cols.len(), inner.len(), p.adds(k)}
			p.sweepA(&s, inner, j)
		}
		j = cols.hi
	}
}

// nextColumns chooses the columns of B to take together, from j on.
func (p *product) nextColumns(j, depth int) span {
	width, room, end := p.tileWidth(), len(p.roomB), p.b.cols
	if p.level == isa.AVX2 {
		room = min(room, roomForB/2) // these processors have smaller caches
	}
	if p.a.rows <= streamRows && len(p.b.pieces) > 1 {
		_, _, cols := p.b.find(0, j)
		end = cols.hi // so that B need not be packed
	}
	if roundUp(end-j, width)*depth*p.size <= room {
		return span{j, end}
	}
	return spanOf(j, room/(depth*p.size)&^(width-1), end)
}

// panelsOfB returns part of B, packed if it must be or if that pays.
func (p *product) panelsOfB(inner, cols span) panels {
	width := p.tileWidth()
	b, pieceRows, pieceCols := p.b.find(inner.lo, cols.lo)
	if (b.col == p.size || cols.len() == 1) && pieceRows.covers(inner) && pieceCols.covers(cols) {
		footprint := abs(b.row) * inner.len()
		// Rows that lie a large power of two apart compete for the same few sets of the cache.
		cached := footprint <= levelOneBytes || footprint <= roomForB && (cols.len() <= width || b.row%512 != 0)
		if p.a.rows <= streamRows || cached && (b.aligned() || p.a.rows <= 4*band) {
			return panels{block{b.first, b.row, p.size}, width, width * p.size}
		}
	}
	pitch := min(width, roundUp(cols.len(), p.lanes)) * p.size
	to := panels{blockIn(p.roomB, pitch, p.size), width, pitch * inner.len()}
	p.pack(to, &p.b, inner, cols)
	return to
}

// sweepA passes the given columns of A to s. A kernel broadcasts single elements
// of A, so it needs a packed copy only if they are scattered.
func (p *product) sweepA(s *sweep, inner span, j int) {
	for i := 0; i < p.a.rows && (!p.upper || i < j+s.cols); {
		a, rows, cols := p.a.find(i, inner.lo)
		if compact := abs(a.col) <= 512 || inner.len() <= streamDepth; !compact || !cols.covers(inner) {
			rows = spanOf(i, min(len(p.roomA)/p.pitch(inner.len()), 4*band), p.a.rows)
			a = p.packRows(p.roomA, &p.a, rows, inner)
		}
		c := p.c.from(i, j)
		if p.upper {
			s.multiplyUpper(c, a, rows.hi-i, i-j)
		} else {
			s.multiply(c, a, rows.hi-i)
		}
		if p.dtype == nd.Bool {
			saturate(c, rows.hi-i, s.cols)
		}
		i = rows.hi
	}
}

// sweep multiplies rows of A by one block of B.
type sweep struct {
	*kernels
	b                       panels
	cols, depth, accumulate int
}

// bAhead prefetches in the direction in which B continues in memory.
func (s *sweep) bAhead() int {
	switch b := &s.b; {
	case s.cols > streamCols && b.next < abs(b.row):
		return 2 * b.next
	case s.cols > b.width && b.next > abs(b.row):
		return 4 * b.row
	default:
		return rowsAhead(b.row, 1)
	}
}

func (s *sweep) aAhead(a block) int {
	if abs(a.row) < abs(a.col) {
		return s.depth * a.col
	}
	ahead := rowsAhead(a.row, fullHeight)
	if a.row%cacheWay == 0 {
		ahead -= 2 * nd.Line // into a set that the rows in use have left
	}
	return ahead
}

// rowsAhead is how far to prefetch in rows of the given stride, when group of them are read together.
func rowsAhead(stride, group int) int {
	if abs(stride) <= nd.Line {
		return stride / max(abs(stride), 1) * streamingAhead
	}
	return max(streamingAhead/abs(stride), group) * stride
}

func (s *sweep) newRun(c, a block) tileRun {
	return tileRun{
		a: a.first, b: s.b.first, c: c.first, aRow: a.row, aStep: a.col, bStep: s.b.row, cRow: c.row,
		aAhead: s.aAhead(a), bAhead: s.bAhead(), depth: s.depth, accumulate: s.accumulate,
	}
}

// multiply covers the whole panels by rows of tiles, and the last one by a column of tiles.
func (s *sweep) multiply(c, a block, rows int) {
	if rows == 1 && s.level != isa.Go && s.cols >= loneRowVectors*s.lanes && s.b.next == s.b.width*s.size {
		s.loneRow(c, a)
		return
	}
	run := s.newRun(c, a)
	whole, step := s.cols&^(s.b.width-1), band
	if s.cols <= s.b.width {
		whole, step = 0, rows
	}
	for top := 0; top < rows; top += step {
		end := min(top+step, rows)
		for i := top; i < end && whole > 0; i += run.rows {
			run.a, run.b, run.c = a.at(i, 0), s.b.first, c.at(i, 0)
			s.across(&run, end-i)
		}
		for i := top; i < end && whole < s.cols; i += run.count * run.rows {
			run.a, run.b, run.c = a.at(i, 0), s.b.from(0, whole).first, c.at(i, whole)
			s.down(&run, end-i, s.cols-whole)
		}
	}
}

// loneRow multiplies one row of A by a B whose panels lie side by side, in wider tiles.
func (s *sweep) loneRow(c, a block) {
	wide, rest := *s, *s
	wide.b.width = loneRowVectors * s.lanes
	wide.b.next = wide.b.width * s.size
	run := wide.newRun(c, a)
	run.rows, run.vectors, run.lastLanes = 1, loneRowVectors, s.lanes
	run.count, run.bNext, run.cNext = s.cols/wide.b.width, wide.b.next, wide.b.next
	s.tiles(&run)
	if done := run.count * wide.b.width; done < s.cols {
		rest.b.block, rest.cols = s.b.from(0, done), s.cols-done
		rest.multiply(c.from(0, done), a, 1)
	}
}

// across computes one row of tiles, of at most the given height.
func (s *sweep) across(run *tileRun, rows int) {
	run.vectors, run.lastLanes = s.widest, s.lanes
	run.rows, run.count = s.tileHeight(s.widest, rows), s.cols/s.b.width
	run.aNext, run.bNext, run.cNext = 0, s.b.next, s.b.width*s.size
	if run.rows == fullHeight && run.count >= fullHeight {
		run.inTurn = 1
	}
	s.tiles(run)
	run.inTurn = 0
}

// setWidth has each tile cover so many columns.
func (run *tileRun) setWidth(cols, lanes int) {
	run.vectors = (cols + lanes - 1) / lanes
	run.lastLanes = cols - (run.vectors-1)*lanes
}

// down computes a column of as many equal tiles as fit in the given rows.
func (s *sweep) down(run *tileRun, rows, cols int) {
	run.setWidth(cols, s.lanes)
	run.rows = s.tileHeight(run.vectors, rows)
	run.count = rows / run.rows
	run.aNext, run.bNext, run.cNext = run.rows*run.aRow, 0, run.rows*run.cRow
	s.tiles(run)
}

// saturate turns counts of true products into bools.
func saturate(c block, rows, cols int) {
	for i := range rows {
		row := unsafe.Slice((*uint8)(c.at(i, 0)), cols)
		for j, count := range row {
			row[j] = min(count, 1)
		}
	}
}
