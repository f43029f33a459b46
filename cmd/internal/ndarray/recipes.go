package ndarray

import (
	"encoding/binary"
	"slices"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// Recipes remember what one function has done with small arrays, so that it need not build its graph again.
type Recipes struct {
	byKey map[string]*recipe
	// credit falls with each recipe that is made, and rises with each that is used.
	credit int
}

type recipe struct {
	*direct.Recipe
	dtype tiles.DType
	shape []int
	order Order
	// origin is the result's expression, if that reads no array.
	origin expr.Array
	out    resident.View
	views  []resident.View
	args   []*resident.View
}

// maxRecipes bounds those of one function.
const maxRecipes = 4096

// A Key spells out all that a call's result depends on, but the elements of its arrays.
type Key struct {
	Text   []byte
	arrays []*Array
	// reads is the time at which the call's own work began.
	reads int
}

// Reset empties the key.
func (k *Key) Reset() { k.Text, k.arrays = k.Text[:0], k.arrays[:0] }

// AddInt adds a number.
func (k *Key) AddInt(n int) { k.Text = binary.AppendVarint(k.Text, int64(n)) }

// AddArray adds an argument, and reports whether a recipe could take it.
func (k *Key) AddArray(a *Array) bool {
	if a.IsLazy() || a.buffer.annotation != nil || a.bytes() > a.space.terms.Small {
		return false
	}
	k.Text = append(k.Text, byte(a.dtype), byte(len(a.shape)), byte(slices.Index(k.arrays, a)))
	for _, length := range a.shape {
		k.AddInt(length)
	}
	if k.Text = append(k.Text, 0); !a.IsRowMajor() {
		k.Text[len(k.Text)-1] = 1
		for _, stride := range a.strides {
			k.AddInt(stride)
		}
	}
	const mostArrays = 64
	k.arrays = append(k.arrays, a)
	return len(k.arrays) <= mostArrays
}

// Replay is the result for a key that has been recorded, or else nil. The caller may then do the work, and record it.
func (s *Space) Replay(recipes *Recipes, k *Key) *Array {
	r := recipes.byKey[string(k.Text)]
	if r == nil {
		k.reads = s.reads
		return nil
	}
	for _, a := range k.arrays {
		a.buffer.fetch(s)
	}
	for i, a := range k.arrays {
		a.show(&r.views[i])
	}
	a := s.empty(r.dtype, r.shape, r.order)
	r.out.Data = a.buffer.data
	err := r.Run(&r.out, r.args)
	for i := range r.views {
		r.views[i].Data = nil
	}
	if r.out.Data, recipes.credit = nil, min(recipes.credit+1, 0); err != nil {
		// Doing the work says what is wrong.
		a.Release()
		k.reads = -1
		return nil
	}
	a.buffer.value = r.origin
	return a
}

// Record remembers how the call has made a result, unless it has looked at more than the key has.
func (s *Space) Record(recipes *Recipes, k *Key, result *Array) {
	sc, b := s.scope(), result.buffer
	if sc.trace == nil || b.isLazy() || len(sc.lazy) > 0 || s.reads != k.reads+sc.lendings || !result.isOwner() || recipes.credit < -2*maxRecipes {
		return
	}
	steps := sc.trace.Recipe(b.data, func(lent *resident.View) int {
		for _, l := range sc.loans {
			if &l.view == lent {
				return slices.Index(k.arrays, l.of)
			}
		}
		return -1
	})
	if steps == nil {
		return
	}
	r := &recipe{Recipe: steps, dtype: b.dtype, shape: slices.Clone(b.shape), order: b.order, origin: b.value, views: make([]resident.View, len(k.arrays))}
	r.out = resident.View{DType: resident.DType(b.dtype), Shape: []int{b.size}, Strides: []int{1}}
	for i := range r.views {
		r.args = append(r.args, &r.views[i])
	}
	if recipes.byKey == nil || len(recipes.byKey) == maxRecipes {
		recipes.byKey = map[string]*recipe{}
	}
	recipes.byKey[string(k.Text)] = r
	recipes.credit--
}
