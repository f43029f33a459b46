package neural

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const (
	// KernelRows of x fill the registers, by one panel or, with AVX-512, by mostStreams.
	KernelRows, mostStreams = 6, 4
	// streamAhead is how many bytes ahead a stream of panels is prefetched. Processors with AVX-512
	// keep many more reads under way, and wideAhead is for all their streams together.
	streamAhead, wideAhead = 384, 8 << 10
	// sumDepth is the length of the short sums. One long sum would have twice the error.
	sumDepth = 128
	// RowBlock is a good number of rows to multiply together, which stay in the cache while the panels pass.
	RowBlock = 16 * KernelRows
)

// Rows is a matrix whose rows begin Stride elements apart.
type Rows struct {
	Data          []float32
	Count, Stride int
}

// From is the part of the matrix that begins at an element.
func (r Rows) From(row, column int) Rows {
	return Rows{r.Data[row*r.Stride+column:], r.Count - row, r.Stride}
}

// First is at most so many of the rows.
func (r Rows) First(count int) Rows { return Rows{r.Data, min(count, r.Count), r.Stride} }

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
	// biases has that of four int8 weights, for a kernel with no register to spare.
	biases uint32
}

// streamsFor is how many of some panels a kernel takes at a time, for so many rows.
func streamsFor(rows, panels int, dtype nd.DType) int {
	switch wide := levelFor(dtype) == isa.AVX512; {
	case wide && rows == 1: // Memory bounds a lone row, and serves few long streams best.
		return min(panels, 2)
	case (wide || rows == 1) && panels >= mostStreams:
		return mostStreams
	case panels >= 2 && (wide || 2*rows <= KernelRows):
		return 2
	}
	return 1
}

// newRun takes as many of the panels as divide evenly into its streams.
func newRun(out, x Rows, w Panels, accumulate bool) productRun {
	length := w.Depth
	if w.DType == nd.Int8 {
		length = QuantizedLength(length)
	}
	_, _ = x.Data[(x.Count-1)*x.Stride+length-1], out.Data[(x.Count-1)*out.Stride+w.Count*PanelRows-1]
	_ = w.Data[(w.Count-1)*w.Pitch+PanelLength(w.DType, w.Depth)*w.DType.Size()-1]
	weights, streams := unsafe.Pointer(&w.Data[0]), streamsFor(x.Count, w.Count, w.DType)
	panels := w.Count / streams
	run := productRun{
		x: unsafe.Pointer(&x.Data[0]), weights: weights, out: unsafe.Pointer(&out.Data[0]),
		xRow: 4 * x.Stride, outRow: 4 * out.Stride, pitch: w.Pitch, rows: x.Count, panels: panels, depth: w.Depth,
		streams: streams, apart: panels * w.Pitch, outApart: 4 * panels * PanelRows,
		ahead: uintptr(weights) + streamAhead, aheadStep: nd.Line, biases: biases,
	}
	if levelFor(w.DType) == isa.AVX512 {
		run.ahead = uintptr(weights) + uintptr(wideAhead/streams)
	}
	if accumulate {
		run.accumulate = 1
	}
	return run
}

// Multiply writes the first columns of the product of x with the panels' transpose.
// For int8 panels, x is what [Quantize] gives.
func Multiply(out, x Rows, w Panels, columns int) {
	whole := columns / PanelRows
	if x.Count <= KernelRows {
		stream(out, x, w.Slice(0, whole))
	}
	for panel := 0; x.Count > KernelRows && panel < whole; {
		// Many rows pass by one panel of each stream, and meanwhile prefetch the next ones.
		n := streamsFor(x.Count, whole-panel, w.DType)
		run := newRun(out.From(0, panel*PanelRows), x, w.Slice(panel, panel+n), false)
		run.ahead = uintptr(run.weights) + uintptr(n*w.Pitch)
		inGroups(w.DType, run, w.Pitch)
		panel += n
	}
	for row := 0; columns > whole*PanelRows && row < x.Count; row += KernelRows {
		var edge [KernelRows * PanelRows]float32
		rows := x.From(row, 0).First(KernelRows)
		stream(Rows{Data: edge[:], Stride: PanelRows}, rows, w.Slice(whole, whole+1))
		for i := range rows.Count {
			copy(out.Data[(row+i)*out.Stride:][whole*PanelRows:columns], edge[i*PanelRows:])
		}
	}
}

// stream passes all the panels by a few rows.
func stream(out, x Rows, w Panels) {
	for done := 0; done < w.Count; {
		run := newRun(out.From(0, done*PanelRows), x, w.Slice(done, w.Count), false)
		product(w.DType, &run)
		done += run.streams * run.panels
	}
}

// inGroups runs the kernel on nearly equal groups of the rows, which share the prefetching of some bytes.
func inGroups(dtype nd.DType, run productRun, prefetched int) {
	rows, x, out := run.rows, run.x, run.out
	groups, lines := ceilDiv(rows, KernelRows), ceilDiv(PanelLength(dtype, run.depth)*dtype.Size(), nd.Line)*run.panels
	run.aheadStep = ceilDiv(prefetched, groups*lines)
	for row := 0; groups > 0; groups-- {
		if run.rows = KernelRows; rows-row < groups*KernelRows {
			run.rows = (rows - row) / groups
		}
		run.x, run.out = unsafe.Add(x, row*run.xRow), unsafe.Add(out, row*run.outRow)
		product(dtype, &run)
		row, run.ahead = row+run.rows, run.ahead+uintptr(run.aheadStep*lines)
	}
}
