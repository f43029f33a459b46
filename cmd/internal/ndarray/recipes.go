package ndarray

import (
	"slices"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Recipes remember what one function has done with small arrays, so that it need not build its graph again.
// Each has a note of the caller's, which says what to make of the results.
type Recipes[Note any] struct {
	// byKey has each under its call's key, followed by the values that have surprised the recipes before it.
	byKey map[string]*noted[Note]
	// debt rises with each recipe that is made, and falls with each that is used.
	debt int
	// bytes is the size of the constants in them.
	bytes int
}

type noted[Note any] struct {
	recipe
	note Note
}

const (
	// maxRecipes bounds those of one function, and maxMade the arrays of one.
	maxRecipes, maxMade = 4096, 16
	maxConstantBytes    = 4 << 20
	// A recipe that depends on values may be begun in vain, so it costs guardDebt, and is for arguments of up to guardedBytes.
	guardDebt, guardedBytes = 8, 128 << 10
)

// A recipe works on slots: the key's arrays, and then those that it makes.
type recipe struct {
	steps   *direct.Recipe // nil if it only takes views
	made    []blank
	loans   []ref
	target  *ref
	results []ref

	views  []resident.View
	memory [][]byte
}

type blank struct {
	dtype tiles.DType
	shape []int
	order Order
	// origin is the array's expression, if that reads no other.
	origin expr.Array
}

// A ref is the array in a slot or, if it has a layout, a view of that.
type ref struct {
	slot     int
	layout   *resident.View
	readOnly bool
}

func (r *ref) in(slots []*Array) *Array {
	a := slots[r.slot]
	if r.layout == nil {
		return a.Hold()
	}
	view := a.with(a.offset+r.layout.Offset, r.layout.Shape, r.layout.Strides)
	view.readOnly = r.readOnly
	return view
}

// Replay does a call for which there is a recipe. It appends the results, which the caller then holds.
// If it returns nil, the caller does the work, and may then record it.
func (rs *Recipes[Note]) Replay(s *Space, k *Key, results []*Array) ([]*Array, *Note) {
	for r := rs.byKey[string(k.Text)]; r != nil; r = rs.byKey[string(k.Text)] {
		length := len(k.Text)
		done, err := r.follow(s, k, &results)
		if done {
			rs.debt = max(rs.debt-1, 0)
			return results, &r.note
		} else if err != nil || len(k.Text) == length {
			return results, nil // Doing the work says what is wrong.
		}
	}
	if rs.debt < 2*maxRecipes {
		s.scope().key, k.reads = k, s.reads
	} else {
		rs.byKey = nil
	}
	return results, nil
}

// follow adds a surprise to the key, if there is one.
func (r *recipe) follow(s *Space, k *Key, results *[]*Array) (done bool, err error) {
	var room [8]*Array
	slots, length := append(room[:0], k.arrays...), len(k.Text)
	if r.steps != nil {
		for _, a := range slots {
			a.buffer.fetch(s)
		}
		for i := range r.made {
			a := s.empty(r.made[i].dtype, r.made[i].shape, r.made[i].order)
			slots, r.memory[i], a.buffer.value = append(slots, a), a.buffer.data, r.made[i].origin
		}
		for i := range r.loans {
			a := r.loans[i].in(slots)
			r.views[i].Data, r.views[i].Offset = a.buffer.data, a.offset
			a.Release()
		}
		k.Text, err = r.steps.Run(r.memory, r.views, k.Text)
		for i := range r.views {
			r.views[i].Data = nil
		}
		clear(r.memory)
	}
	if done = err == nil && len(k.Text) == length; done {
		r.deliver(slots, results)
	}
	for _, a := range slots[len(k.arrays):] {
		a.Release()
	}
	return done, err
}

func (r *recipe) deliver(slots []*Array, results *[]*Array) {
	if r.target != nil {
		to := r.target.in(slots)
		to.readyToWrite(nil)
		to.copyFrom(slots[len(slots)-1].Value())
		to.Release()
	}
	for i := range r.results {
		*results = append(*results, r.results[i].in(slots))
	}
}

// Record remembers how the call has made its results, unless it has looked at more than the key has.
func (rs *Recipes[Note]) Record(s *Space, results []*Array, note Note) {
	sc := s.scope()
	if sc.key == nil || s.reads != sc.key.reads+sc.accounted {
		return
	}
	r := sc.recipe
	if sc.target == nil {
		r = sc.steps()
	}
	if r == nil || len(results) == 0 && r.steps == nil {
		return
	}
	ok := true
	for _, a := range results {
		result, found := sc.refTo(a)
		r.results, ok = append(r.results, result), ok && found
	}
	if sc.target != nil {
		target, found := sc.refTo(sc.target)
		r.target, ok = &target, ok && found
	}
	if !ok {
		return
	}
	if rs.byKey == nil || len(rs.byKey) == maxRecipes || rs.bytes > maxConstantBytes {
		rs.byKey, rs.bytes = map[string]*noted[Note]{}, 0
	}
	if r.steps != nil {
		rs.bytes += r.steps.ConstantBytes()
	}
	rs.byKey[string(sc.key.Text)] = &noted[Note]{*r, note}
	if rs.debt++; sc.trace != nil && sc.trace.IsGuarded() {
		rs.debt += guardDebt
	}
}

// steps is a recipe for what the call has evaluated so far, or nil.
func (sc *scope) steps() *recipe {
	r := &recipe{}
	switch {
	case sc.key == nil || len(sc.lazy) > 0 || sc.large || sc.key.forViews && sc.trace != nil:
		return nil
	case sc.trace == nil:
		return r
	case sc.trace.IsGuarded() && sc.lent > guardedBytes:
		return nil
	}
	r.steps = sc.trace.Recipe(func(lent *resident.View) int {
		for _, l := range sc.loans {
			if loan, ok := sc.refTo(l.of); ok && &l.view == lent {
				r.loans, r.views = append(r.loans, loan), append(r.views, resident.View{Strides: slices.Clone(lent.Strides)})
				return len(r.loans) - 1
			}
		}
		return -1
	})
	if r.steps == nil {
		return nil
	}
	for _, a := range sc.made {
		b := a.buffer
		r.made = append(r.made, blank{b.dtype, slices.Clone(b.shape), b.order, b.value})
	}
	r.memory = make([][]byte, len(r.made))
	return r
}

// refTo finds an array among the slots, or else the only one of which it can be a view.
func (sc *scope) refTo(a *Array) (r ref, ok bool) {
	slots := slices.Concat(sc.key.arrays, sc.made)
	if r.slot = slices.Index(slots, a); r.slot >= 0 {
		return r, true
	}
	r.slot = slices.IndexFunc(slots, a.SharesBuffer)
	if r.slot < 0 || a.size == 0 || a.tangled || a.dtype != slots[r.slot].dtype || slices.ContainsFunc(slots[r.slot+1:], a.SharesBuffer) {
		return r, false
	}
	r.layout = &resident.View{Offset: a.offset - slots[r.slot].offset, Shape: slices.Clone(a.shape), Strides: slices.Clone(a.strides)}
	r.readOnly = a.readOnly
	return r, true
}
