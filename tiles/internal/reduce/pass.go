package reduce

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

//go:generate go run -C ../asmgen ./reduce

// operation is what a pass computes for each row or column.
type operation string

const (
	opSum  operation = "sum"
	opProd operation = "prod"
	opMin  operation = "min"
	opMax  operation = "max"
	opFmin operation = "fmin"
	opFmax operation = "fmax"
	// opDeviations sums the squared differences from a given float64.
	opDeviations operation = "deviations"
	// opLocate finds the first element that is the same as a given one.
	opLocate operation = "locate"
)

// task is a kernel's work. A row kernel sets each row's result. A column kernel
// combines each column's result with what is there, unless it is opLocate.
type task struct {
	elements      unsafe.Pointer
	rows, columns int // at least 1
	stride        int // between rows, in bytes
	results       unsafe.Pointer
	given         unsafe.Pointer // one value for each result
	ahead         int            // how many bytes beyond each load to prefetch
	// room holds an aligned vector for each row of a group.
	room [17 * 64]byte //nolint:unused // The assembly uses it.
}

// kernels are the row and column kernels of one operation on one type.
type kernels struct{ rows, columns func(*task) }

// pass is one sweep over planes of T, which gives results of type R.
type pass[T, R number] struct {
	kernels
	// quarters, unless nil, is a column kernel for four times its task's rows, in any order.
	quarters func(*task)
	task     task
}

func newPass[T, R number](op operation) pass[T, R] {
	k, name := portableKernels[T, R](op), string(op)+" "+dtypeOf[T]().String()
	if rows := vectorKernel(isa.Current(), name+" rows"); rows != nil {
		k.rows = rows
	}
	if columns := vectorKernel(isa.Current(), name+" columns"); columns != nil {
		k.columns = columns
	}
	return pass[T, R]{kernels: k, quarters: vectorKernel(isa.Current(), name+" quarters")}
}

func dtypeOf[T number]() nd.DType {
	switch any(T(0)).(type) {
	case int32:
		return nd.Int32
	case int64:
		return nd.Int64
	case uint64:
		return nd.Uint64
	case float32:
		return nd.Float32
	}
	return nd.Float64
}

// band is the number of rows that a column kernel takes at once. It bounds the
// additions in sequence, and keeps the rows in the cache while the kernel crosses them.
const band = 32

// wideRow is the size from which a column kernel would cross a row more than once.
const wideRow = 128

// run sets the results of a plane.
func (s *pass[T, R]) run(results []R, given unsafe.Pointer, p *plane, neutral R) {
	if !p.down {
		s.whole(results, given, p)
		return
	}
	fill(results, neutral)
	s.aim(results, given, p)
	first, row, step := s.task.elements, 0, max(band, 2048/p.columns)
	if s.quarters != nil && p.rows >= 8 && p.columns*int(unsafe.Sizeof(T(0))) >= wideRow {
		s.task.rows, row = p.rows/4, p.rows/4*4
		s.quarters(&s.task)
	}
	for ; row < p.rows; row += step {
		s.task.elements, s.task.rows = unsafe.Add(first, row*s.task.stride), min(step, p.rows-row)
		s.columns(&s.task)
	}
}

// whole gives a plane to a kernel in one piece.
func (s *pass[T, R]) whole(results []R, given unsafe.Pointer, p *plane) {
	s.aim(results, given, p)
	if p.down {
		s.columns(&s.task)
	} else {
		s.rows(&s.task)
	}
}

// aim checks the bounds that the kernels do not.
func (s *pass[T, R]) aim(results []R, given unsafe.Pointer, p *plane) {
	elements, lastRow := nd.As[T](p.data), p.offset+(p.rows-1)*p.stride
	_, _, _ = elements[lastRow], elements[max(p.offset, lastRow)+p.columns-1], results[p.results()-1]
	t := &s.task
	t.elements, t.results, t.given = unsafe.Pointer(&elements[p.offset]), unsafe.Pointer(&results[0]), given
	t.rows, t.columns, t.stride = p.rows, p.columns, p.stride*int(unsafe.Sizeof(elements[0]))
	switch {
	case !p.down:
		t.ahead = streamAhead
	case t.stride < streamAhead:
		t.ahead = band * t.stride
	default:
		t.ahead = streamAhead / 8 // each row of the band is a stream of its own
	}
}

// streamAhead is how far to prefetch, in bytes, to cover the latency of memory.
const streamAhead = 4 << 10
