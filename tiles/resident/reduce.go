package resident

import (
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/reduce"
)

// Reduction is one of the graph's reductions, of one dtype.
type Reduction struct {
	op       string
	element  DType
	reducers []*reduce.Reducer // by hand
}

// NewReduction prepares a reduction that messages.Reduce lists.
func (m *Machine) NewReduction(op string, element DType) (*Reduction, error) {
	first, err := reduce.New(op, element)
	r := &Reduction{op: op, element: element, reducers: make([]*reduce.Reducer, len(m.hands))}
	r.reducers[0] = first
	return r, err
}

// Result is the dtype of the reduction's value.
func (r *Reduction) Result() DType { return r.reducers[0].Result() }

func (r *Reduction) reducer(h *hand) *reduce.Reducer {
	if r.reducers[h.index] == nil {
		r.reducers[h.index], _ = reduce.New(r.op, r.element) // The first was made.
	}
	return r.reducers[h.index]
}

// Reducing is the work of one reduction.
type Reducing struct {
	*Reduction
	// Out has the reduced axes at length 1.
	Out *View
	// Code makes the elements from Args, which broadcast to Shape. If it is nil, they are the one argument.
	Code  *Code
	Args  []*View
	Shape []int
	// Axes ascend.
	Axes []int
}

const (
	// blockElements stay in the cache between their code and their reduction.
	blockElements = 8 << 10
	// A reduction along its outermost axis is cut into at most mostParts, if it has up to fewResults.
	mostParts, fewResults = 16, 4 << 10
)

// OfRow reduces a few adjacent elements, but not just one, with the bits that [Machine.Reduce] gives. It may decline.
func (r *Reduction) OfRow(out *Bits, data []byte, offset, n int) bool {
	return n > 1 && n <= blockElements && r.reducers[0].ReduceRow(out.Bytes()[:r.Result().Size()], data, offset, n)
}

// LocateInRows is argmin or argmax of each of a few adjacent rows. It may decline.
func (r *Reduction) LocateInRows(out, data []byte, offset, rows, columns int) bool {
	return r.reducers[0].LocateInRows(out, data, offset, rows, columns)
}

// Reduce reduces elements, of which there are some.
func (m *Machine) Reduce(w *Reducing) error {
	if w.Code != nil {
		w.Code.willRun()
	}
	n := nd.Count(w.Shape)
	if n >= worthTurning {
		w = w.inMemoryOrder()
	}
	if n <= blockElements || w.Code == nil && n < 2*grainWork {
		h := m.hands[0]
		h.views.reset()
		block, err := h.elements(w, h.views.stretched(w.Args, w.Shape), w.Shape, false)
		if err == nil {
			w.reducer(h).Reduce(*w.Out, block, reduce.Position{Axes: w.Axes})
		}
		return err
	}
	long := func(length int) bool { return length > 1 }
	axis, kept := slices.IndexFunc(w.Shape, long), slices.IndexFunc(w.Out.Shape, long)
	if axis != kept && (w.Out.Len() <= fewResults || kept < 0) {
		return m.reduceInParts(w, axis)
	}
	// Blocks begin at the same places however they are shared.
	step := max(w.blockElements()/(n/w.Shape[kept]), 1)
	if kept == len(w.Shape)-1 {
		step = max(step, 512)
	}
	return m.share(ceilDiv(w.Shape[kept], step), w.cost(step*(n/w.Shape[kept])), func(h *hand, lo, hi int) error {
		return h.eachBlock(w, kept, lo*step, min(hi*step, w.Shape[kept]), step, func(block View, at int) {
			w.reducer(h).Reduce(h.views.cut(*w.Out, kept, at, block.Shape[kept]), block, reduce.Position{Axes: w.Axes})
		})
	})
}

// From worthTurning elements, reading them across their rows costs more than [Reducing.inMemoryOrder].
const worthTurning = 2 << 10

// inMemoryOrder is the same work, with the axes in the order in which its first full argument lies.
func (w *Reducing) inMemoryOrder() *Reducing {
	lead := slices.IndexFunc(w.Args, func(v *View) bool { return slices.Equal(v.Shape, w.Shape) && !slices.Contains(v.Strides, 0) })
	countsOrder := len(w.Axes) > 1 && (w.op == "argmin" || w.op == "argmax" || w.op == "prod")
	if lead < 0 || countsOrder || w.Args[lead].Strides[len(w.Shape)-1] == 1 {
		return w
	}
	order, strides := make([]int, len(w.Shape)), w.Args[lead].Strides
	for axis := range order {
		order[axis] = axis
	}
	slices.SortStableFunc(order, func(a, b int) int { return max(strides[b], -strides[b]) - max(strides[a], -strides[a]) })
	turn := func(v *View) *View {
		if len(v.Shape) == 0 {
			return v
		}
		turned := *v
		turned.Shape, turned.Strides = slices.Repeat([]int{1}, len(order)), make([]int, len(order))
		for i, axis := range order {
			if own := axis - len(order) + len(v.Shape); own >= 0 {
				turned.Shape[i], turned.Strides[i] = v.Shape[own], v.Strides[own]
			}
		}
		return &turned
	}
	turned := &Reducing{Reduction: w.Reduction, Out: turn(w.Out), Code: w.Code}
	for _, arg := range w.Args {
		turned.Args = append(turned.Args, turn(arg))
	}
	for i, axis := range order {
		if turned.Shape = append(turned.Shape, w.Shape[axis]); slices.Contains(w.Axes, axis) {
			turned.Axes = append(turned.Axes, i)
		}
	}
	return turned
}

func (w *Reducing) cost(elements int) int {
	if w.Code == nil {
		return elements / packing(w.element.Size())
	}
	return elements * (1 + w.Code.cost) / packing(w.Code.widest)
}

// blockElements is larger for elements that are read where they lie.
func (w *Reducing) blockElements() int {
	if w.Code == nil {
		return 2 * blockElements * packing(w.element.Size())
	}
	return blockElements
}

// reduceInParts cuts a reduced axis into parts that the shape fixes, and merges their states in order.
func (m *Machine) reduceInParts(w *Reducing, axis int) error {
	length, first := w.Shape[axis], w.reducers[0]
	row := nd.Count(w.Shape) / length
	parts := min(length, mostParts, max(length*row/(4*blockElements)&^1, 2))
	step := max(w.blockElements()/row, 1)
	if w.Code == nil && w.op != "m2" && w.op != "argmin" && w.op != "argmax" && w.element.Size() >= 4 {
		step = length // There is one pass, and no copy to keep in the cache.
	} else if w.Out.Len() > 1 {
		step = max(step, 16) // Each block costs a merge of all the states.
	}
	m.whole.reset()
	shape := m.whole.takeInts(1 + len(w.Shape))
	shape[0] = first.Words()
	copy(shape[1:], w.Out.Shape)
	size := nd.WholeLines(8 * nd.Count(shape))
	room := m.states.take((parts + 1) * size)
	total := m.whole.packed(nd.Uint64, room[parts*size:], shape)
	err := m.share(parts, w.cost(length/parts*row), func(h *hand, lo, hi int) (err error) {
		for part := lo; part < hi && err == nil; part++ {
			state, r := total, w.reducer(h)
			state.Data = room[part*size:][:size]
			r.Init(state)
			err = h.eachBlock(w, axis, part*length/parts, (part+1)*length/parts, step, func(block View, at int) {
				origin := h.views.takeInts(len(w.Shape))
				clear(origin)
				origin[axis] = at
				r.Accumulate(state, block, reduce.Position{Axes: w.Axes, Origin: origin, Space: w.Shape})
			})
		}
		return err
	})
	if err != nil {
		return err
	}
	partials := View{DType: nd.Uint64, Data: room, Shape: m.whole.copyOf(shape), Strides: m.whole.copyOf(total.Strides)}
	partials.Shape[1+axis], partials.Strides[1+axis] = parts, size/8
	first.Init(total)
	first.Merge(total, partials, w.Axes)
	first.Finish(*w.Out, total)
	return nil
}

// eachBlock visits the elements from lo up to hi along an axis, a step at a time.
func (h *hand) eachBlock(w *Reducing, axis, lo, hi, step int, visit func(block View, at int)) error {
	for at := lo; at < hi; at += step {
		h.views.reset()
		shape := h.views.copyOf(w.Shape)
		args := h.views.stretched(w.Args, shape)
		advance(args, axis, at)
		shape[axis] = min(step, hi-at)
		block, err := h.elements(w, args, shape, true)
		if err != nil {
			return err
		}
		visit(block, at)
	}
	return nil
}

// elements makes a block. With fold set, a sum's block may have been shortened to partial sums.
func (h *hand) elements(w *Reducing, args []View, shape []int, fold bool) (View, error) {
	if w.Code == nil {
		return args[0], nil
	}
	block := h.views.packed(w.element, h.room.take(nd.Count(shape)*w.element.Size()), h.views.copyOf(shape))
	summed := 0
	for summed < len(w.Axes) && w.Axes[len(w.Axes)-1-summed] == len(shape)-1-summed {
		summed++
	}
	if fold && w.op == "sum" && summed > 0 && w.Code.program.CanFold() {
		err := w.Code.runner(h.index).Fold(&block, args, summed)
		return block, err
	}
	return block, w.Code.runner(h.index).Run(block, args, false)
}
