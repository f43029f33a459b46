package numpy

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

// A row's recipes are found by a key that spells out its arguments.

// An outcome says what a call makes of a recipe's results.
type outcome struct {
	// form is a tuple, a named one or a list of the results, or nil for just one. Else it is the constant that the call returns.
	form python.Value
	// For each result, scalar says whether it is one, and given which argument it is, or -1.
	scalar []bool
	given  []int
}

// maxLoose is how many of a row's first parameters may be numbers that differ between calls of one recipe.
const maxLoose = 4

// replay is the result of the call that has just been spelt, or nil if that has no recipe.
func (s *Session) replay(state *rowState, args []python.Value) python.Value {
	var o *outcome
	if s.replayed, o = state.recipes.Replay(s.space, s.key, s.replayed[:0]); o == nil {
		return nil
	}
	var items []python.Value
	for i, nd := range s.replayed {
		var a *array
		switch {
		case o.given[i] >= 0:
			a = args[o.given[i]].(*array)
			a.Hold()
			nd.Release()
		case o.scalar[i]:
			a = s.scalarWith(nd.DType(), nd.Peek())
			nd.Release()
		default:
			a = s.wrap(nd)
		}
		if o.form == nil {
			return a
		}
		items = append(items, a)
	}
	switch form := o.form.(type) {
	case python.Tuple:
		return python.Tuple(items)
	case *python.List:
		return python.NewList(items)
	case stdlib.Record:
		return form.With(items)
	}
	return o.form
}

// record keeps the recipe for the call that has been spelt.
func (c *call) record(state *rowState, result python.Value) {
	spelt := state.loose
	state.fixed |= c.read & c.numeric()
	if state.loose = (state.loose | c.converted) &^ state.fixed; state.loose != spelt {
		return
	}
	var o outcome
	items, isSequence := plainItems(result)
	switch result := result.(type) {
	case *array:
		items = []python.Value{result}
	case python.Tuple:
		o.form = python.Tuple{}
	case *python.List:
		o.form = python.NewList(nil)
	case stdlib.Record:
		items, isSequence, o.form = result.Fields(), true, result.With(nil)
	case nil:
		o.form = python.None
	case python.Bool, python.Int, python.Float:
		o.form = result
	default:
		return
	}
	results := make([]*ndarray.Array, len(items))
	for i, item := range items {
		a, ok := item.(*array)
		if !ok {
			return
		}
		given := slices.IndexFunc(c.args, func(v python.Value) bool { return python.Same(item, v) })
		if results[i] = a.nd; a.nd == nil {
			results[i] = c.scalars[a]
		}
		if results[i] == nil || isSequence && a.scalar && given >= 0 {
			return
		}
		o.scalar, o.given = append(o.scalar, a.scalar), append(o.given, given)
	}
	state.recipes.Record(c.space, results, o)
}

// numeric has a bit for each argument that is a number.
func (c *call) numeric() (bits uint64) {
	for i, v := range c.args {
		if operandOf(v, false, new(ndarray.Value)) && !isSequence(v) {
			bits |= 1 << i
		}
	}
	return bits
}

// spell puts all that a pure function's result depends on into the session's key, if it can.
func (s *Session) spell(args []python.Value, loose uint64) bool {
	s.key = s.space.Key()
	s.loose = [maxLoose]*ndarray.Array{}
	if loose == 0 {
		return s.spellAll(args, 3)
	}
	for i := range args {
		var number ndarray.Value
		if loose>>i&1 != 0 && operandOf(args[i], false, &number) && number.Array == nil {
			if s.key.Text = append(s.key.Text, 'L'); number.Weak {
				s.key.Text = append(s.key.Text, 'W')
			}
			s.loose[i] = s.space.AddNumber(s.key, number)
		} else if !s.spellAll(args[i:i+1], 3) {
			return false
		}
	}
	return true
}

func (s *Session) spellAll(values []python.Value, depth int) bool {
	const longest = 64
	k := s.key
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
	k := s.key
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
