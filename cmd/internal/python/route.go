package python

import "slices"

// A route leads to the function that a call runs in the end, so that the arguments
// can go straight into its frame. It has no signature if the callee wants them as [Args].
type route struct {
	signature *signature
	function  *function
	builtin   *Builtin
	size      int   // of the frame
	self      Value // the first argument, or nil
	made      bool  // self is new, and is the call's result
}

// A Wrapper is called as its function is.
type Wrapper interface {
	Builtin() *Builtin
}

// find looks through classes and bound methods. Self may be nil.
func (r *route) find(callee, self Value) {
	switch fn := callee.(type) {
	case *function:
		r.signature, r.function, r.self, r.size = &fn.signature, fn, self, fn.slots
	case *Builtin:
		r.signature, r.builtin, r.self = fn.parsed(), fn, self
		r.size = len(fn.signature.params)
	case generated:
		r.find(fn.Builtin, self)
	case *Type:
		if fn.New != nil {
			r.find(fn.New, self)
		} else if init, ok := fn.inherited("__init__").(Binder); ok && self == nil {
			r.made = true
			r.find(init.(Value), newInstance(fn))
		}
	case boundMethod:
		if self == nil {
			r.find(fn.fn, hold(fn.self))
		}
	case *method:
		if self == nil && fn.receiver != nil {
			r.find(fn.fn, hold(fn.receiver))
		}
	case Wrapper:
		r.find(fn.Builtin(), self)
	}
}

// first is the place of the first argument after self.
func (r *route) first() int {
	if r.self != nil {
		return 1
	}
	return 0
}

// open returns the frame for a call with n positional arguments, and the items of its *parameter.
func (r *route) open(th *Thread, n int) (f *frame, rest Tuple) {
	s := r.signature
	f = th.newFrame(r.size)
	if n > s.positional {
		f.locals[s.rest], rest = newTuple(n - s.positional)
	} else if s.rest >= 0 {
		f.locals[s.rest] = emptyTuple
	}
	if r.self != nil {
		r.put(f, rest, 0, r.self)
	}
	return f, rest
}

// put stores the positional argument i.
func (r *route) put(f *frame, rest Tuple, i int, v Value) {
	if n := r.signature.positional; i < n {
		f.locals[i] = v
	} else {
		rest[i-n] = v
	}
}

func (r *route) run(f *frame) (v Value, err error) {
	if r.function != nil {
		v, err = r.function.run(f)
	} else {
		v, err = r.builtin.run(f)
	}
	if r.made && err == nil {
		return r.self, nil
	}
	return v, err
}

// Call returns f(args...).
func (th *Thread) Call(f Value, args ...Value) (Value, error) { return th.callOn(f, nil, args) }

// callOn calls with self, unless that is nil, and then args, which it does not keep.
func (th *Thread) callOn(callee, self Value, args []Value) (Value, error) {
	var r route
	r.find(callee, hold(self))
	first := r.first()
	if r.signature == nil || !r.signature.takes(first+len(args)) {
		if self != nil {
			return th.Forward(callee, Args{Positional: append([]Value{self}, args...)})
		}
		return th.Forward(callee, Args{Positional: slices.Clone(args)[:len(args):len(args)]})
	}
	f, rest := r.open(th, first+len(args))
	for i, v := range args {
		r.put(f, rest, first+i, hold(v))
	}
	return r.run(f)
}

// CallWith is [Thread.Call] with keywords too. The callee may keep args.
func (th *Thread) CallWith(f Value, args Args) (Value, error) {
	if callee, ok := f.(Callable); ok {
		return callee.Call(th, args)
	}
	return nil, Errorf(TypeError, "'%s' object is not callable", f.Type().Name)
}

// Forward is [Thread.CallWith] for a function that wraps f. Wrappers can be
// stacked without end, so each counts towards the Go stack.
func (th *Thread) Forward(f Value, args Args) (Value, error) {
	if th.stack >= maxStack {
		return nil, tooDeep()
	}
	th.stack++
	defer func() { th.stack-- }()
	return th.CallWith(f, args)
}

func tooDeep() error { return Errorf(recursionError, "maximum recursion depth exceeded") }
