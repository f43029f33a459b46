package numpy

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
)

// rowState is what a session has learnt of a row.
type rowState struct {
	recipes   ndarray.Recipes
	function  *ndarray.Function
	reduction *ndarray.Reduction
}

var rowCount atomic.Int64

// remember gives a row a place among each session's states.
func (r *row) remember() {
	if r.index == 0 {
		r.index = int(rowCount.Add(1))
	}
}

func (s *Session) stateOf(r *row) *rowState {
	if r.index >= len(s.rows) {
		s.rows = append(s.rows, make([]*rowState, r.index+1-len(s.rows))...)
	}
	if s.rows[r.index] == nil {
		s.rows[r.index] = &rowState{}
	}
	return s.rows[r.index]
}

// invoke calls a row in the cheapest of three ways: by its shortcut, by the recipe of an earlier call, or by its body.
// If the arguments are lent, the interpreter releases them afterwards. The caller holds the result.
func (r *row) invoke(s *Session, args []python.Value, lent bool) (result python.Value, err error) {
	s.space.Enter()
	defer s.leave(&err)
	if r.shortcut != nil {
		if result := r.shortcut.try(s, r, args, lent); result != nil {
			return result, nil
		}
	}
	repeatable := r.isPure && s.spell(args)
	if repeatable {
		if a := s.replay(&s.stateOf(r).recipes); a != nil {
			return a, nil
		}
	}
	c := &call{Session: s, row: r, params: r.params, args: slices.Clone(args), isRowMajor: r.isRowMajor}
	if result = r.run(c); repeatable {
		c.record(&s.stateOf(r).recipes, result)
	}
	result = c.finish(result)
	// Only a body that has just made an array from expressions surely keeps no argument, and no hold on the result.
	if a, ok := result.(*array); ok && a != c.made {
		a.Hold()
	}
	if lent && (!r.borrows || result != python.Value(c.made)) {
		for _, v := range args {
			python.Keep(v)
		}
	}
	return result, nil
}

// replay is the result of the call that has just been spelt, if that has a recipe.
func (s *Session) replay(recipes *ndarray.Recipes) *array {
	a := s.wrap(s.space.Replay(recipes, &s.key))
	if a != nil && len(a.shape) == 0 {
		a.scalar = true
		a.know(a.nd.Peek())
	}
	return a
}

// record keeps the recipe for the call that has been spelt.
func (c *call) record(recipes *ndarray.Recipes, result python.Value) {
	if a, ok := result.(*array); ok && a == c.made && a.scalar == (len(a.shape) == 0) && (a.scalar || a.nd == c.evaluated) && c.isRead() {
		c.space.Record(recipes, &c.key, c.evaluated)
	}
}

// spell puts all that a pure function's result depends on into the session's key, if it can.
func (s *Session) spell(args []python.Value) bool {
	s.key.Reset()
	return s.spellAll(args, 3)
}

func (s *Session) spellAll(values []python.Value, depth int) bool {
	const longest = 64
	k := &s.key
	if k.AddInt(len(values)); len(values) > longest || depth < 0 {
		return false
	}
	for _, v := range values {
		tag := len(k.Text)
		k.Text = append(k.Text, 0)
		kind, ok := s.spellOne(v, depth)
		if k.Text[tag] = kind; !ok {
			return false
		}
	}
	return true
}

func (s *Session) spellOne(v python.Value, depth int) (kind byte, ok bool) {
	k := &s.key
	switch v := v.(type) {
	case nil:
		return 0, true
	case *array:
		if v.nd != nil {
			return 'a', k.AddArray(v.nd)
		}
		k.Text = append(append(k.Text, byte(v.dtype)), v.bits.Bytes()[:v.dtype.Size()]...)
		return 'n', true
	case python.Int:
		k.AddInt(int(v))
		return 'i', true
	case python.Float:
		k.AddInt(int(math.Float64bits(float64(v))))
		return 'f', true
	case python.Complex:
		k.Text = append(k.Text, new(complexBits(complex128(v))).Bytes()...)
		return 'j', true
	case python.Bool:
		if v {
			return 'T', true
		}
		return 'F', true
	case python.Str:
		return 's', s.spellText(string(v))
	case python.Tuple:
		return 't', s.spellAll(v, depth-1)
	case *python.List:
		return 'l', s.spellAll(v.Items, depth-1)
	case dtype:
		k.AddInt(int(v))
		return 'd', true
	case *python.Type:
		return 'c', (builtinTypes[v] != 0 || slices.Contains(scalarTypes[:], v)) && s.spellText(v.Name)
	case *ufunc:
		return 'u', s.spellText(v.name)
	}
	return 'N', v == python.None
}

func (s *Session) spellText(text string) bool {
	s.key.AddInt(len(text))
	s.key.Text = append(s.key.Text, text...)
	return true
}
