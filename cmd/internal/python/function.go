package python

import (
	"fmt"
	"slices"
	"strings"
)

// A code is a compiled def, lambda or generator expression.
type code struct {
	signature signature
	entry     *site
	slots     int   // the size of a frame; the parameters come first
	cells     []int // the slots that inner functions share
	freeSlots []int // the slots for the cells of outer functions
	height    int   // of its tree
	doc       Value
	body      statement
	generator bool
	// makesTuple is set if any tuple that it returns is new, and has a hold on each item.
	makesTuple bool
}

// A function is a code with the variables and defaults that it was defined with.
type function struct {
	*code
	defaults []Value // one for each parameter, or none at all
	free     []Value // a *cell for each of freeSlots
	attrs    Members // those that the script has set
}

var functionType = &Type{Name: "function"}

func (*function) Type() *Type { return functionType }

func (fn *function) Repr(*Thread) (string, error) {
	return fmt.Sprintf("<function %s at %p>", fn.signature.name, fn), nil
}

func (fn *function) Attr(_ *Thread, name string) (Value, error) {
	if v := fn.attrs[name]; v != nil {
		return v, nil
	}
	switch name {
	case "__name__":
		return Str(fn.signature.name), nil
	case "__doc__":
		return fn.doc, nil
	case "__module__":
		return Str(fn.entry.script.module), nil
	}
	return nil, nil
}

func (fn *function) SetAttr(_ *Thread, name string, v Value) error {
	if strings.HasPrefix(name, "__") && !slices.Contains(fn.AttrNames(), name) {
		return Refusef("cannot set the attribute '%s' of a function", name)
	}
	if fn.attrs == nil {
		fn.attrs = Members{}
	}
	fn.attrs[name] = v
	return nil
}

func (*function) AttrNames() []string { return []string{"__name__", "__doc__"} }

func (fn *function) Call(th *Thread, args Args) (Value, error) {
	f := th.newFrame(fn.slots)
	if err := fn.signature.bind(th, args, f.locals); err != nil {
		return nil, err
	}
	for _, v := range args.Positional {
		hold(v)
	}
	for _, word := range args.Keywords {
		hold(word.Value)
	}
	return fn.run(f)
}

// run runs the function in a frame that holds its arguments, and then recycles the frame.
func (fn *function) run(f *frame) (result Value, err error) {
	th := f.th
	for i, v := range fn.defaults {
		if f.locals[i] == nil {
			f.locals[i] = hold(v)
		}
	}
	fn.prepare(f, fn.free)
	if fn.generator {
		return fn.generate(f), nil
	}
	if err := th.enter(f, fn.height); err != nil {
		return nil, err
	}
	f.result = None
	if _, err = fn.body(f); err != nil {
		err = th.capture(err)
	} else {
		result = f.result
	}
	th.leave(f, fn.height)
	f.result = nil
	for _, v := range f.locals {
		release(v)
	}
	th.recycle(f)
	return result, err
}

func (th *Thread) recycle(f *frame) {
	for i := len(f.locals) - 1; i >= 0; i-- { // quicker than clear, for so few
		f.locals[i] = nil
	}
	th.spare = append(th.spare, f)
}

// prepare sets up the cells of a new frame.
func (c *code) prepare(f *frame, free []Value) {
	f.at = c.entry
	for _, slot := range c.cells {
		f.locals[slot] = &cell{f.locals[slot]}
	}
	for i, v := range free {
		f.locals[c.freeSlots[i]] = v
	}
}

func (th *Thread) newFrame(slots int) *frame {
	n := len(th.spare) - 1
	if n < 0 {
		return &frame{th: th, locals: make([]Value, slots)}
	}
	f := th.spare[n]
	th.spare[n], th.spare = nil, th.spare[:n]
	if cap(f.locals) < slots {
		f.locals = make([]Value, slots)
	}
	f.locals = f.locals[:slots]
	return f
}

func (th *Thread) enter(f *frame, height int) error {
	if th.depth >= th.RecursionLimit || th.stack >= maxStack {
		return tooDeep()
	}
	if err := th.Interrupted(); err != nil {
		return err
	}
	th.depth++
	th.stack += height
	f.caller, th.frame = th.frame, f
	return nil
}

func (th *Thread) leave(f *frame, height int) {
	th.depth--
	th.stack -= height
	th.frame, f.caller = f.caller, nil
}

// flow is how a statement ends.
type flow uint8

const (
	onward flow = iota
	broke
	continued
	returned
)

// The compiled forms of a tree's nodes.
type (
	expression func(*frame) (Value, error)
	condition  func(*frame) (bool, error)
	statement  func(*frame) (flow, error)
	assignment func(*frame, Value) error
)
