package gemm

import "github.com/troupe-array/troupe/tiles/internal/isa"

// warmBytes is the most of a matrix that is still in the L2 cache once it has been read.
const warmBytes = 1 << 20

// byPanels is [product.byTiles] for one row of A, in few calls of a kernel: each takes a panel of B through all its rows.
// It does nothing, and reports false, unless B is one panel, or is in the cache so that the order of reading is free.
func (p *product) byPanels(depth int, warm bool) bool {
	if p.a.rows != 1 || p.level == isa.Go || len(p.a.pieces) != 1 || len(p.b.pieces) != 1 {
		return false
	}
	a, b, terms := p.a.memory(0, 0, 0), p.b.memory(0, 0, 0), p.a.cols
	warm = warm && terms*abs(b.row) <= warmBytes
	if b.col != p.size || !warm && p.b.cols > p.tileWidth() {
		return false
	}
	run := tileRun{
		aStep: a.col, bStep: b.row, aNext: depth * a.col, bNext: depth * b.row, rows: 1,
		aAhead: depth * a.col, bAhead: rowsAhead(b.row, 1),
	}
	for j := 0; j < p.b.cols; {
		cols := loneRowVectors * p.lanes
		if p.b.cols-j < cols {
			cols = min(p.tileWidth(), p.b.cols-j)
		}
		run.setWidth(cols, p.lanes)
		run.c = p.c.at(0, j)
		for k := 0; k < terms; k += run.count * run.depth {
			run.a, run.b, run.depth, run.accumulate = a.at(0, k), b.at(k, j), min(depth, terms-k), p.adds(k)
			if run.count = 1; run.accumulate == 1 {
				run.count = (terms - k) / run.depth
			}
			p.tiles(&run)
		}
		j += cols
	}
	return true
}
