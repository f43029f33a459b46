package numpy

import (
	"slices"
	"sync/atomic"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
)

// rowState is what a session has learnt of a row.
type rowState struct {
	recipes ndarray.Recipes[outcome]
	// loose has a bit for each parameter whose number the body only ever takes as an array, and fixed for those that it has not.
	loose, fixed uint64
	function     *ndarray.Function
	reduction    *ndarray.Reduction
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
	defer s.leave(&err)
	s.space.Enter()
	if r.shortcut != nil {
		if result := r.shortcut.try(s, r, args, lent); result != nil {
			return result, nil
		}
	}
	if result = r.compute(s, args, lent); r.convert != nil {
		result = r.convert(&s.bare, result.(*array))
	}
	return result, nil
}

func (r *row) compute(s *Session, args []python.Value, lent bool) (result python.Value) {
	var state *rowState
	if r.isPure && s.spell(args, s.stateOf(r).loose) {
		state = s.stateOf(r)
		if result = s.replay(state, args); result != nil {
			if _, isTuple := result.(python.Tuple); isTuple && lent {
				s.th.GiveItems()
			}
			return result
		}
	}
	c := &call{Session: s, row: r, params: r.params, args: slices.Clone(args), isRowMajor: r.isRowMajor}
	if state != nil && !s.key.IsForViews() {
		c.loose = s.loose
	}
	if result = c.finish(r.run(c)); state != nil {
		c.record(state, result)
	}
	// Only a body that has just made an array from expressions surely keeps no argument, and no hold on the result.
	if a, ok := result.(*array); ok && a != c.made {
		a.Hold()
	}
	if items, _ := result.(python.Tuple); lent && len(items) > 0 && len(c.madeAll) > 0 && &items[0] == &c.madeAll[0] {
		s.th.GiveItems()
	} else if lent && (!r.borrows || result != python.Value(c.made)) {
		for _, v := range args {
			python.Keep(v)
		}
	}
	return result
}
