package python

import "github.com/troupe-array/troupe/cmd/internal/python/syntax"

// A scope is the top level, a function, a class or a comprehension. A comprehension
// other than a generator expression runs in the frame of the code around it.
type scope struct {
	name      string
	parent    *scope
	owner     *scope // the scope whose frame holds the variables
	clause    bool   // it is a comprehension
	class     bool   // it is the body of a class, whose variables inner scopes do not see
	receiver  string // a function's first parameter
	generator bool   // it yields
	height    int    // of its tree
	// sharesResult is set once it is seen to return anything but a tuple that is written out.
	sharesResult bool

	variables map[string]*variable // those assigned here
	declared  map[string]bool      // true for global, and false for nonlocal
	own       []*variable          // the values of variables, in order
	free      []*variable          // those of outer frames
	slots     int
}

// A variable is a global, or a slot in a frame.
type variable struct {
	name   string
	owner  *scope // nil for a global
	slot   int
	shared bool      // the slot holds a *cell
	outer  *variable // where a free variable comes from

	assignments int
	imported    *syntax.Import // one of the assignments
}

func newScope(name string, parent *scope) *scope {
	s := &scope{name: name, parent: parent, variables: map[string]*variable{}, declared: map[string]bool{}}
	s.owner = s
	return s
}

// define returns the scope's variable of that name, which it adds if need be.
func (s *scope) define(name string) *variable {
	v := s.variables[name]
	if v == nil {
		v = &variable{name: name}
		s.variables[name] = v
		if s.parent != nil {
			v.owner, v.slot = s.owner, s.owner.newSlot()
			s.own = append(s.own, v)
		}
	}
	return v
}

func (s *scope) newSlot() int {
	s.slots++
	return s.slots - 1
}

// lookUp returns the variable that name means in s, whichever frame holds it.
func (s *scope) lookUp(name string) *variable {
	global := false
	for start := s; s.parent != nil; s = s.parent {
		if v := s.variables[name]; v != nil && !global && (!s.class || s == start || name == classCell) {
			return v
		}
		global = global || s.declared[name]
	}
	return s.define(name)
}

// reach returns the slot through which s, which owns a frame, sees v.
func (s *scope) reach(v *variable) *variable {
	if v.owner == nil || v.owner == s {
		return v
	}
	outer := s.parent.owner.reach(v)
	outer.shared = true
	for _, free := range s.free {
		if free.outer == outer {
			return free
		}
	}
	free := &variable{name: v.name, owner: s, slot: s.newSlot(), shared: true, outer: outer}
	s.free = append(s.free, free)
	return free
}

// cells returns the slots of the scope's own variables that inner functions share.
func (s *scope) cells() (slots []int) {
	for _, v := range s.own {
		if v.shared {
			slots = append(slots, v.slot)
		}
	}
	return slots
}
