package elementwise

import (
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Row is the elements of an argument, which are adjacent or all the same. The caller has checked its bounds.
type Row struct {
	First    unsafe.Pointer
	Repeated bool
}

// exactOps are the primitives whose results IEEE 754 or integer arithmetic fixes.
var exactOps = []string{
	opArg, opConst, opWhere, "add", "subtract", "multiply", "divide", "square", "sqrt", "floor", "ceil", "trunc", "rint",
	"equal", "not_equal", "less", "less_equal", "maximum", "minimum", "floor_divide", "remainder",
	"bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift",
}

func isExact(nodes []node) bool {
	return !slices.ContainsFunc(nodes, func(n node) bool {
		switch {
		case n.op == opCast:
			return n.dtype.Kind() == 'f' && n.result.Kind() != 'f' // what is out of range differs
		case n.op == "maximum" || n.op == "minimum":
			return n.dtype.Kind() == 'f' // as may the sign of a zero
		}
		return !slices.Contains(exactOps, n.op)
	})
}

// RunFlat is [Runner.Run] for n > 0 adjacent elements of the output, with far less to do before it starts.
func (r *Runner) RunFlat(out unsafe.Pointer, args []Row, n int, stream bool) error {
	p, last := &r.plane, len(r.operands)-1
	p.rows, p.columns, p.inPlace = 1, n, false
	for i := range last {
		p.operands[i] = cursor{base: args[i].First}
		if !args[i].Repeated || n == 1 {
			p.operands[i].column = r.operands[i].size
		}
		p.inPlace = p.inPlace || args[i].First == out
	}
	p.operands[last] = cursor{base: out, column: r.operands[last].size}
	if p.stream = stream && !p.inPlace && n >= r.strip; p.stream {
		defer fence()
	}
	if r.writable(n) || n > 1 && r.engine.takesAsItIs(p, n) {
		return r.engine.run(p)
	}
	if whole := n / r.strip * r.strip; whole > 0 {
		p.columns = whole
		if err := r.engine.run(p); err != nil {
			return err
		}
		for i := range p.operands {
			p.operands[i].base = p.operands[i].at(0, whole)
		}
		p.columns = n - whole
	}
	return r.runShort()
}

// runShort evaluates a row that is shorter than a strip.
func (r *Runner) runShort() error {
	p, last := &r.plane, len(r.operands)-1
	if r.program.portable {
		if r.short == nil {
			r.short = newInterpreter(r.program)
		}
		return r.short.evaluate(p, 0, 0)
	}
	out := p.operands[last]
	for i := range r.operands {
		if o, from := &r.operands[i], p.operands[i]; o.dtype != 0 && from.column != 0 {
			p.operands[i], o.staging.length = r.buffered(o, r.strip), 0
			if i < last {
				copy(o.staging.buffer, elements[byte](from.base, p.columns*o.size))
			}
		}
	}
	p.inPlace = false
	err := r.engine.run(p)
	copy(elements[byte](out.base, p.columns*out.column), r.operands[last].staging.buffer)
	return err
}

// Lone runs a program of exact primitives on single elements, with nothing to set up.
type Lone struct {
	kernels []kernel
	calls   []call
}

// NewLone fixes where the arguments and the result lie. It returns nil for any other program.
// Like a runner, it serves one goroutine at a time.
func (p *Program) NewLone(out *nd.Bits, args []nd.Bits) *Lone {
	last := len(p.nodes) - 1
	if !p.portable || p.nodes[last].leaf() {
		return nil
	}
	l, room, values := &Lone{}, make([]nd.Bits, len(p.nodes)), make([]unsafe.Pointer, len(p.nodes))
	for i := range p.nodes {
		n := &p.nodes[i]
		if room[i].Low, values[i] = n.bits, unsafe.Pointer(&room[i]); n.op == opArg {
			values[i] = unsafe.Pointer(&args[n.arg])
		} else if i == last {
			values[i] = unsafe.Pointer(out)
		}
		if n.kernel != nil {
			c := call{n: 1, out: values[i]}
			for k, operand := range n.operands {
				c.in[k] = values[operand]
			}
			l.kernels, l.calls = append(l.kernels, n.kernel), append(l.calls, c)
		}
	}
	return l
}

// Run computes the result.
func (l *Lone) Run() error {
	for i, run := range l.kernels {
		c := &l.calls[i]
		if run(c); c.err != nil {
			err := c.err
			c.err = nil
			return err
		}
	}
	return nil
}
