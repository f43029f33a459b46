package resident

import (
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/elementwise"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Code is compiled elementwise code.
type Code struct {
	program *elementwise.Program
	cost    int
	widest  int                   // the size of its largest element
	runners []*elementwise.Runner // by hand
	// Single has the arguments of [Code.RunSingle], and result its value.
	Single []Bits
	result Bits
	rows   []elementwise.Row
	lone   *elementwise.Lone
	// given has the arguments of [Code.RunRows], and columns the copies of those that are not adjacent.
	given   []elementwise.Row
	columns [][]byte
	// machine has it among those that have run, if hasRun is set.
	machine *Machine
	hasRun  bool
}

// Compile prepares code of some arguments, of which an element costs about so many additions.
func (m *Machine) Compile(code []*messages.Instruction, args, cost int) (*Code, error) {
	program, err := elementwise.Compile(code)
	if err != nil {
		return nil, err
	}
	c := &Code{machine: m, program: program, cost: max(cost, 1), runners: make([]*elementwise.Runner, len(m.hands)), Single: make([]Bits, args)}
	for _, in := range code {
		c.widest = max(c.widest, DType(in.GetDtype()).Size())
	}
	for i := range c.Single {
		c.rows = append(c.rows, elementwise.Row{First: unsafe.Pointer(&c.Single[i])})
	}
	c.given, c.columns = make([]elementwise.Row, args), make([][]byte, args)
	c.lone = program.NewLone(&c.result, c.Single)
	return c, nil
}

func (c *Code) runner(hand int) *elementwise.Runner {
	if c.runners[hand] == nil {
		c.runners[hand] = c.program.NewRunner()
	}
	return c.runners[hand]
}

// willRun comes before each run on arrays, so that [Machine.Forget] finds the code.
func (c *Code) willRun() {
	if !c.hasRun {
		c.hasRun, c.machine.ran = true, append(c.machine.ran, c)
	}
}

func (c *Code) forget() {
	for _, r := range c.runners {
		if r != nil {
			r.Forget()
		}
	}
	clear(c.given)
	c.hasRun = false
}

// RunSingle is the code's value for the elements in c.Single.
func (c *Code) RunSingle() (_ Bits, err error) {
	if c.lone != nil {
		err = c.lone.Run()
	} else {
		err = c.runner(0).RunFlat(unsafe.Pointer(&c.result), c.rows, 1, false)
	}
	return c.result, err
}

// SetRow gives [Code.RunRows] adjacent elements as an argument.
func (c *Code) SetRow(arg int, data []byte) {
	c.given[arg].First, c.given[arg].Repeated = unsafe.Pointer(&data[0]), false
	c.willRun()
}

// SetColumn gives it a short vector with any stride.
func (c *Code) SetColumn(arg int, v *View) {
	if size := v.Shape[0] * v.DType.Size(); len(c.columns[arg]) < size {
		c.columns[arg] = nd.Aligned(size)
	}
	nd.PackVector(c.columns[arg], v)
	c.SetRow(arg, c.columns[arg])
}

// SetNumber gives it one element for all.
func (c *Code) SetNumber(arg int, bits Bits) {
	c.Single[arg], c.given[arg].First, c.given[arg].Repeated = bits, unsafe.Pointer(&c.Single[arg]), true
}

// RunRows computes n > 0 elements on this thread. The caller has checked that out and each row have so many.
func (c *Code) RunRows(out []byte, n int) error {
	return c.runner(0).RunFlat(unsafe.Pointer(&out[0]), c.given, n, false)
}

// streamBytes is the size from which an output bypasses the cache.
const streamBytes = 24 << 20

// Map evaluates code into out. The arguments broadcast to out's shape. One may be the
// very same elements as out, but may not otherwise overlap it.
func (m *Machine) Map(c *Code, out *View, args []*View) error {
	n, h := nd.Count(out.Shape), m.hands[0]
	if n == 0 {
		return nil
	}
	stream, flat := n*out.DType.Size() >= streamBytes, h.findRows(out, args, n)
	c.willRun()
	switch shared := m.worthSharing(n * c.cost / packing(c.widest)); {
	case flat && !shared:
		return c.runner(0).RunFlat(elementsOf(out, 0, n), h.rows, n, stream)
	case flat:
		const run = 256
		return m.share(ceilDiv(n, run), run*c.cost/packing(c.widest), func(h *hand, lo, hi int) error {
			h.findRows(out, args, n)
			for i, v := range args {
				if !h.rows[i].Repeated {
					h.rows[i].First = elementsOf(v, lo*run, n)
				}
			}
			return c.runner(h.index).RunFlat(elementsOf(out, lo*run, n), h.rows, min(hi*run, n)-lo*run, stream)
		})
	case !m.worthSharing(n * (c.cost + stridedCost(out, args)) / 2): // a helper takes twice as long to start on views
		h.views.reset()
		return c.runner(0).Run(*out, h.views.stretched(args, out.Shape), stream)
	}
	axis := outerAxis(out)
	return m.share(out.Shape[axis], n/out.Shape[axis]*(c.cost+stridedCost(out, args)), func(h *hand, lo, hi int) error {
		h.views.reset()
		to := *out
		to.Shape, to.Offset = h.views.copyOf(out.Shape), out.Offset+lo*out.Strides[axis]
		parts := h.views.stretched(args, to.Shape)
		advance(parts, axis, lo)
		to.Shape[axis] = hi - lo
		return c.runner(h.index).Run(to, parts, stream)
	})
}

// stridedCost is what it adds to an element's cost that rows are short or not adjacent.
func stridedCost(out *View, args []*View) (cost int) {
	const shortRow, perOperand = 8, 3
	cost = columnCost(out)
	for _, v := range args {
		cost += columnCost(v)
		if last := len(v.Shape) - 1; last >= 0 && v.Shape[last] > 1 && (v.Strides[last] != 1 || out.Shape[len(out.Shape)-1] < shortRow) {
			cost += perOperand
		}
	}
	return cost
}

// columnCost is what it adds that each element of a vector has a cache line to itself.
func columnCost(v *View) int {
	const perLine = 6
	if len(v.Shape) == 1 && v.Shape[0] > 1 && abs(v.Strides[0])*v.DType.Size() >= nd.Line {
		return perLine
	}
	return 0
}

// findRows reports whether out is one stretch of n elements, and each argument lies alike or is a single element. It lists those.
func (h *hand) findRows(out *View, args []*View, n int) bool {
	if !isStretch(out) {
		return false
	}
	h.rows = slices.Grow(h.rows[:0], len(args))[:len(args)]
	for i, v := range args {
		size, extra := 1, len(out.Shape)-len(v.Shape)
		for axis, length := range v.Shape {
			if size *= length; length != 1 && v.Strides[axis] != out.Strides[extra+axis] {
				return false
			}
		}
		if size != 1 && size != n {
			return false
		}
		h.rows[i].First, h.rows[i].Repeated = elementsOf(v, 0, size), size == 1
	}
	return true
}

// isStretch reports whether a view is packed, in row-major or column-major order.
func isStretch(v *View) bool {
	rows, columns, last := 1, 1, len(v.Shape)-1
	for axis, length := range v.Shape {
		if length != 1 && v.Strides[axis] != columns {
			columns = 0
		}
		if v.Shape[last-axis] != 1 && v.Strides[last-axis] != rows {
			rows = 0
		}
		rows, columns = rows*v.Shape[last-axis], columns*length
	}
	return rows != 0 || columns != 0
}

// elementsOf checks a range of a packed view, and points at its first element.
func elementsOf(v *View, lo, hi int) unsafe.Pointer {
	size := v.DType.Size()
	return unsafe.Pointer(&v.Data[(v.Offset+lo)*size : (v.Offset+hi)*size : len(v.Data)][0])
}

// outerAxis is the axis along which to share a view: the outermost in memory that is long enough to cut evenly.
func outerAxis(v *View) (best int) {
	const long = 8
	for axis, length := range v.Shape {
		if longest := v.Shape[best]; longest < long && length > longest || length >= long && abs(v.Strides[axis]) > abs(v.Strides[best]) {
			best = axis
		}
	}
	return best
}

// Copy sets out to from, which broadcasts to its shape, has its dtype and does not overlap it.
func (m *Machine) Copy(out, from *View) {
	n, size := out.Len(), out.DType.Size()
	if n == 0 {
		return
	}
	cost := (size+7)/8 + stridedCost(out, []*View{from})
	if !m.worthSharing(n*cost) || cost == 1 && !m.worthSharing(n/packing(size)) {
		m.hands[0].copyPart(out, from, 0, 0, -1)
		return
	}
	axis := outerAxis(out)
	must(m.share(out.Shape[axis], n/out.Shape[axis]*cost, func(h *hand, lo, hi int) error {
		h.copyPart(out, from, axis, lo, hi)
		return nil
	}))
}

// copyPart copies a range of an axis or, if hi is negative, everything.
func (h *hand) copyPart(out, from *View, axis, lo, hi int) {
	if hi < 0 && out.IsPacked() && from.IsPacked() && from.Len() == out.Len() {
		copy(out.Bytes(), from.Bytes())
		return
	}
	h.views.reset()
	to := *out
	to.Shape = h.views.copyOf(out.Shape)
	source := h.views.stretched([]*View{from}, to.Shape)
	if hi >= 0 {
		advance(source, axis, lo)
		to.Shape[axis], to.Offset = hi-lo, to.Offset+lo*to.Strides[axis]
	}
	nd.Copy(to, source[0])
}

// must passes on the panic of a thread whose work cannot otherwise fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
