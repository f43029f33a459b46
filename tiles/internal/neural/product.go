package neural

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// kernelRows of x fill the registers, by one panel or, with AVX-512, by mostStreams.
	kernelRows, mostStreams = 6, 4
	// streamAhead is how many bytes ahead a stream of panels is prefetched.
	streamAhead = 1024
	// rowBytes of x stay in the second-level cache while the panels pass.
	rowBytes = 256 << 10
	// From widenedRows on, widening int8 once costs less than in every pass, widenedDepth at a time.
	widenedRows, widenedDepth = 24, 2 * blockDepth
)

// Rows is a matrix whose rows begin Stride elements apart.
type Rows struct {
	Data          []float32
	Count, Stride int
}

func (r Rows) from(row, column int) Rows {
	return Rows{r.Data[row*r.Stride+column:], r.Count - row, r.Stride}
}

func (r Rows) first(count int) Rows { return Rows{r.Data, min(count, r.Count), r.Stride} }

// Panels are adjacent ones of a matrix, which begin Pitch bytes apart.
type Panels struct {
	DType               nd.DType
	Data                []byte
	Count, Pitch, Depth int
}

// Slice is the panels from lo up to hi.
func (p Panels) Slice(lo, hi int) Panels {
	p.Data, p.Count = p.Data[lo*p.Pitch:], hi-lo
	return p
}

// productRun is the argument of the product kernels. Strides count bytes.
type productRun struct {
	x, weights, out     unsafe.Pointer
	xRow, outRow, pitch int
	rows, panels, depth int
	// Each stream is a run of as many panels, which begins apart from the one before, and its results outApart.
	streams, apart, outApart int
	// For each line of weights that is read, the address ahead is prefetched and moves on by aheadStep.
	ahead      uintptr
	aheadStep  int
	accumulate int
}

// streamsFor is how many of some panels a kernel takes at a time, for so many rows.
func streamsFor(rows, panels int) int {
	switch wide := isa.Current() == isa.AVX512; {
	case wide && panels >= mostStreams:
		return mostStreams
	case panels >= 2 && (wide || 2*rows <= kernelRows):
		return 2
	}
	return 1
}

// newRun takes as many of the panels as divide evenly into its streams.
func newRun(out, x Rows, w Panels, accumulate bool) productRun {
	_, _ = x.Data[(x.Count-1)*x.Stride+w.Depth-1], out.Data[(x.Count-1)*out.Stride+w.Count*PanelRows-1]
	_ = w.Data[(w.Count-1)*w.Pitch+PanelLength(w.DType, w.Depth)*w.DType.Size()-1]
	weights, streams := unsafe.Pointer(&w.Data[0]), streamsFor(x.Count, w.Count)
	panels := w.Count / streams
	run := productRun{
		x: unsafe.Pointer(&x.Data[0]), weights: weights, out: unsafe.Pointer(&out.Data[0]),
		xRow: 4 * x.Stride, outRow: 4 * out.Stride, pitch: w.Pitch, rows: x.Count, panels: panels, depth: w.Depth,
		streams: streams, apart: panels * w.Pitch, outApart: 4 * panels * PanelRows,
		ahead: uintptr(weights) + streamAhead, aheadStep: nd.Line,
	}
	if accumulate {
		run.accumulate = 1
	}
	return run
}

// Multiply writes the first columns of the product of x with the panels' transpose.
func Multiply(out, x Rows, w Panels, columns int) {
	whole := columns / PanelRows
	switch block := max(rowBytes/(4*w.Depth*kernelRows), 8) * kernelRows; {
	case whole == 0:
	case x.Count <= kernelRows:
		stream(out, x, w.Slice(0, whole), false)
	default:
		block = kernelRows * ceilDiv(x.Count, kernelRows*ceilDiv(x.Count, block))
		for row := 0; row < x.Count; row += block {
			for panel, n := 0, 0; panel < whole; panel += n {
				n = streamsFor(x.Count, whole-panel)
				byPanels(out.from(row, panel*PanelRows), x.from(row, 0).first(block), w.Slice(panel, panel+n))
			}
		}
	}
	for row := 0; columns > whole*PanelRows && row < x.Count; row += kernelRows {
		var edge [kernelRows * PanelRows]float32
		rows := x.from(row, 0).first(kernelRows)
		stream(Rows{Data: edge[:], Stride: PanelRows}, rows, w.Slice(whole, whole+1), false)
		for i := range rows.Count {
			copy(out.Data[(row+i)*out.Stride:][whole*PanelRows:columns], edge[i*PanelRows:])
		}
	}
}

// stream passes all the panels by a few rows.
func stream(out, x Rows, w Panels, accumulate bool) {
	for done := 0; done < w.Count; {
		run := newRun(out.from(0, done*PanelRows), x, w.Slice(done, w.Count), accumulate)
		product(w.DType, &run)
		done += run.streams * run.panels
	}
}

// byPanels passes many rows by one panel of each stream, and meanwhile prefetches the next ones.
func byPanels(out, x Rows, w Panels) {
	run := newRun(out, x, w, false)
	run.ahead = uintptr(run.weights) + uintptr(w.Count*w.Pitch)
	if w.DType != nd.Int8 || x.Count < widenedRows {
		inGroups(w.DType, run, w.Pitch)
		return
	}
	const widenedBytes = 4 * widenedDepth * PanelRows
	var room [mostStreams*widenedBytes + nd.Line]byte
	wide := unsafe.Pointer(&room[-uintptr(unsafe.Pointer(&room))%nd.Line])
	for k := 0; k < w.Depth; k += widenedDepth {
		part, offset := run, PanelLength(nd.Int8, k)
		part.depth = min(widenedDepth, w.Depth-k)
		for i := range w.Count {
			widen(&productRun{weights: unsafe.Add(run.weights, i*w.Pitch+offset), out: unsafe.Add(wide, i*widenedBytes), depth: part.depth})
		}
		part.x, part.weights, part.apart, part.accumulate = unsafe.Add(run.x, 4*k), wide, widenedBytes, min(k, 1)
		part.ahead = run.ahead + uintptr(offset*w.Count)
		inGroups(nd.Float32, part, PanelLength(nd.Int8, part.depth)*w.Count)
	}
}

// inGroups runs the kernel on nearly equal groups of the rows, which share the prefetching of some bytes.
func inGroups(dtype nd.DType, run productRun, prefetched int) {
	rows, x, out := run.rows, run.x, run.out
	groups, lines := ceilDiv(rows, kernelRows), ceilDiv(PanelLength(dtype, run.depth)*dtype.Size(), nd.Line)*run.panels
	run.aheadStep = ceilDiv(prefetched, groups*lines)
	for row := 0; groups > 0; groups-- {
		if run.rows = kernelRows; rows-row < groups*kernelRows {
			run.rows = (rows - row) / groups
		}
		run.x, run.out = unsafe.Add(x, row*run.xRow), unsafe.Add(out, row*run.outRow)
		product(dtype, &run)
		row, run.ahead = row+run.rows, run.ahead+uintptr(run.aheadStep*lines)
	}
}
