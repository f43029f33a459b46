//go:build !noasm && (amd64 || arm64)

package elementwise

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

//go:generate go run -C ../asmgen ./elementwise

// machine is the vector engine: an accumulator machine that runs threaded code.
//
// It takes a strip of 64 elements (32 under AVX2 and NEON) through the whole program,
// and then loops. The strip's current value lives in registers; an instruction
// combines it with an operand in memory, and jumps straight to the handler of
// the next. Only values that are needed later are spilled.
//
// The costly functions go from the state's x and y to its result. For one that
// has no handler, or for elements that its handler declines, the machine pauses
// and Go does the work.
type machine struct {
	state *state
	set   *handlerSet
	// code is room for a prefetch of each argument, and then the program, which
	// ends with a store and a loop.
	code       []instruction
	start      int // of the program
	reads      []read
	pauses     map[int]pauseReason // by instruction
	prefetches []prefetch
	// One of these handlers ends the program.
	store, stream, fold uintptr
	call                call
	// native, unless nil, takes planes off the machine.
	native *native
}

// instruction is a handler and its operand. A spilled value or a constant has strides of zero.
type instruction struct {
	handler     uintptr
	base        unsafe.Pointer
	row, column int
}

// stripBuffer holds a strip of any real dtype.
type stripBuffer [64]uint64

// state is what the assembly shares with Go. It holds no pointer for the collector to follow.
type state struct {
	x, y, result         stripBuffer
	first, current       uintptr // instructions
	row, column          int
	rows, columns, strip int
}

// read is an instruction whose operand is an argument.
type read struct {
	instruction, arg int
	handler          handler
}

// pauseReason is the node for which an instruction pauses.
type pauseReason struct {
	node    *node
	partial bool // only the results that are NaN are missing
}

// resume runs from the instruction after s.current until the machine pauses,
// which it also does at the end of the plane.
//
//go:noescape
func resume(s *state)

func pause() //nolint:unused // Handlers jump to it.

func controlHandlers() (pause, loop, aligningLoop uintptr)

// fence orders non-temporal stores before later ones.
func fence()

var pauseHandler, loopHandler, aligningLoopHandler = controlHandlers()

func newEngine(p *Program) engine {
	if p.level == isa.Go {
		return newInterpreter(p)
	}
	return assemble(p)
}

func (m *machine) strip() int { return m.state.strip }

func (m *machine) takesAsItIs(p *plane, elements int) bool {
	return m.native != nil && m.native.find(p, m.state.strip, false, elements) != 0
}

func (m *machine) run(p *plane) error {
	stream := p.stream && m.streamsCleanly(p)
	if m.native != nil && m.native.run(p, m.state.strip, stream) {
		return nil
	}
	m.bind(p, stream)
	s, origin := m.state, uintptr(unsafe.Pointer(&m.code[0]))
	const size = unsafe.Sizeof(instruction{})
	s.first = origin + uintptr(m.bindPrefetches(p))*size
	s.current, s.row, s.column, s.rows, s.columns = s.first-size, 0, 0, p.rows, p.columns
	m.call.err = nil
	for resume(s); s.row < p.rows; resume(s) {
		if m.assist(m.pauses[int((s.current-origin)/size)]); m.call.err != nil {
			break
		}
	}
	return m.call.err
}

// alignedRow is the number of strips in a row from which aligning the stores
// repays the extra strip.
const alignedRow = 8

func (m *machine) bind(p *plane, stream bool) {
	for i := range m.reads {
		r := &m.reads[i]
		from, handler := &p.operands[r.arg], r.handler.strip
		if from.column == 0 {
			handler = r.handler.scalar
		}
		m.code[r.instruction].set(handler, from)
	}
	store, loop := m.store, loopHandler
	out := &p.operands[len(p.operands)-1]
	if stream {
		store = m.stream
	}
	if p.fold {
		store = m.fold
	} else if !p.inPlace && p.columns >= alignedRow*m.state.strip {
		loop = aligningLoopHandler
	}
	m.code[len(m.code)-2].set(store, out)
	m.code[len(m.code)-1].set(loop, out)
}

func (m *machine) forget() {
	if m.native != nil {
		m.native.forget()
	}
	end := len(m.code)
	if m.code[end-1].base == nil {
		return // nothing has been bound since the last time
	}
	for i := range m.start {
		m.code[i].base = nil
	}
	for i := range m.reads {
		m.code[m.reads[i].instruction].base = nil
	}
	m.code[end-2].base, m.code[end-1].base = nil, nil
}

// streamsCleanly reports whether few cache lines would get both kinds of store, which is slower than either.
// A row's first and last strips overlap their neighbours, unless all are aligned.
func (m *machine) streamsCleanly(p *plane) bool {
	const longRow = 16 << 10
	out := &p.operands[len(p.operands)-1]
	aligned := (uintptr(out.base)|uintptr(out.row|p.columns*out.column))%nd.Line == 0 // Only the low bits count.
	return aligned || p.columns*out.column >= longRow
}

func (in *instruction) set(handler uintptr, c *cursor) {
	in.handler, in.base, in.row, in.column = handler, c.base, c.row, c.column
}

// assist computes what the machine paused for.
func (m *machine) assist(reason pauseReason) {
	s := m.state
	n := min(s.strip, s.columns)
	if !reason.partial {
		m.compute(reason.node, 0, n)
		return
	}
	for i := range n {
		if isNaN(&s.result, reason.node.dtype, i) {
			m.compute(reason.node, i, 1)
		}
	}
}

func (m *machine) compute(n *node, first, count int) {
	s, c, offset := m.state, &m.call, first*n.dtype.Size()
	c.in[0], c.in[1] = unsafe.Add(unsafe.Pointer(&s.x), offset), unsafe.Add(unsafe.Pointer(&s.y), offset)
	c.out, c.n = unsafe.Add(unsafe.Pointer(&s.result), offset), count
	c.in[2] = c.out
	n.kernel(c)
}

func isNaN(b *stripBuffer, t nd.DType, i int) bool {
	if t == nd.Float32 {
		return math.IsNaN(float64(elements[float32](unsafe.Pointer(b), len(b))[i]))
	}
	return math.IsNaN(math.Float64frombits(b[i]))
}
