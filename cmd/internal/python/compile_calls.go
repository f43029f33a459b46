package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// A call is the compiled arguments of a call.
type call struct {
	at         *site
	consumed   bool // whether only a for loop or next sees the result
	unpacked   bool // whether only an assignment to several targets does
	starred    bool // whether any argument is
	positional itemList
	display    int // the first that is a list or tuple written out in the call, or -1
	keywords   []keyword
	placing    *placing // for the last callee
}

// A keyword is name=value or, with no name, **value.
type keyword struct {
	name  string
	value expression
}

// A placing says which parameters a call's keywords name.
type placing struct {
	signature  *signature
	positional int
	slots      []int // nil if the arguments do not fit
}

func (c *compiler) call(n *syntax.Call) expression {
	k := &call{at: c.site(n), starred: slices.ContainsFunc(n.Args, isStarred)}
	k.consumed, k.unpacked = c.isConsumed(n), c.unpacked == n
	var positional []syntax.Expr
	for _, arg := range n.Args {
		starred, _ := arg.(*syntax.Starred)
		if named, ok := arg.(*syntax.Named); ok {
			k.keywords = append(k.keywords, keyword{named.Name, c.expr(named.X)})
		} else if starred != nil && starred.Double {
			k.keywords = append(k.keywords, keyword{"", c.expr(starred.X)})
		} else {
			positional = append(positional, arg)
		}
	}
	k.positional = c.items(positional)
	k.display = slices.IndexFunc(positional, func(arg syntax.Expr) bool {
		d, ok := arg.(*syntax.Display)
		return ok && (d.Kind == syntax.List || d.Kind == syntax.Tuple) && !slices.ContainsFunc(d.Items, isStarred)
	})
	c.checkKeywords(n)
	var method *attribute
	subject := n.Func
	if attr, ok := subject.(*syntax.Attribute); ok && c.static(attr) == nil {
		method, subject = c.attribute(attr), attr.X
	}
	x := c.operand(subject)
	return func(f *frame) (v Value, err error) {
		var self Value
		if v = x.peek(f); v == nil {
			v, err = x.evaluate(f)
		}
		if method != nil && err == nil {
			v, self, err = method.callee(f, v)
		}
		if err != nil {
			return nil, err
		}
		if v, err = k.call(f, v, self); f.th.generators.guarded > 0 && err == nil {
			err = f.th.closeDropped(v)
		}
		return v, err
	}
}

// call evaluates the arguments, which follow self unless that is nil, and calls.
// Where it can, it evaluates them straight into the callee's frame.
func (k *call) call(f *frame, callee, self Value) (_ Value, err error) {
	var r route
	r.find(callee, self)
	first := r.first()
	var named []int
	direct := r.signature != nil && !k.starred
	if direct && k.keywords == nil {
		direct = r.signature.takes(first + len(k.positional))
	} else if direct {
		named = k.place(f.th, r.signature, first+len(k.positional))
		direct = named != nil
	}
	if !direct {
		return held(k.callWithArgs(f, callee, self))
	}
	inner, rest := r.open(f.th, first+len(k.positional))
	for i := range k.positional {
		x := &k.positional[i]
		v := x.peek(f)
		if v == nil {
			if v, err = x.evaluate(f); err != nil {
				return nil, err
			}
		}
		r.put(inner, rest, first+i, v)
	}
	for i, slot := range named {
		if inner.locals[slot], err = k.keywords[i].value(f); err != nil {
			return nil, err
		}
	}
	switch f.at = k.at; {
	case r.function != nil && k.consumed && r.function.generator:
		return temporary(r.run(inner))
	case r.function != nil:
		if k.unpacked {
			f.ownsTuple = r.function.makesTuple && !r.made
		}
		return r.run(inner)
	case r.builtin.borrower != nil:
		v, err := k.lend(r.builtin, inner, rest, first)
		if k.unpacked {
			f.ownsTuple = f.th.gaveItems
		}
		f.th.gaveItems = false
		return v, err
	}
	return held(r.run(inner))
}

// lend calls a [Borrower] with the arguments in a frame, and then releases them.
func (k *call) lend(b *Builtin, f *frame, rest Tuple, first int) (Value, error) {
	th := f.th
	if th.stack >= maxStack {
		return nil, tooDeep()
	}
	th.stack++
	result, err := b.borrower(th, f.locals, true)
	th.stack--
	if i := first + k.display; k.display >= 0 && i < b.signature.positional {
		for _, item := range plainItems(f.locals[i]) {
			release(item)
		}
	}
	for _, v := range rest {
		release(v)
	}
	for i, v := range f.locals {
		if v != nil {
			f.locals[i] = nil
			release(v)
		}
	}
	if th.spare = append(th.spare, f); result == nil && err == nil {
		return None, nil
	}
	return result, err
}

// place returns the slot of each keyword. It returns nil if the call is wrong, or fills a **parameter.
func (k *call) place(th *Thread, s *signature, positional int) []int {
	if p := k.placing; p != nil && p.signature == s && p.positional == positional {
		return p.slots
	}
	k.placing = &placing{signature: s, positional: positional}
	trial, slots := Args{Positional: slices.Repeat([]Value{None}, positional)}, make([]Value, len(s.params))
	for i, word := range k.keywords {
		trial.Keywords = append(trial.Keywords, Keyword{word.name, Int(i)})
	}
	if s.named < 0 && s.bind(th, trial, slots) == nil {
		for _, word := range trial.Keywords {
			k.placing.slots = append(k.placing.slots, slices.IndexFunc(slots, func(v Value) bool { return identical(v, word.Value) }))
		}
	}
	return k.placing.slots
}

func (k *call) callWithArgs(f *frame, callee, self Value) (_ Value, err error) {
	var args Args
	if self != nil {
		args.Positional = append(make([]Value, 0, 1+len(k.positional)), self)
	}
	if args.Positional, err = k.positional.appendTo(f, args.Positional); err != nil {
		return nil, err
	}
	for _, word := range k.keywords {
		v, err := word.value(f)
		if err != nil {
			return nil, err
		}
		f.at = k.at
		if word.name != "" {
			err = args.addKeyword(Str(word.name), v)
		} else {
			err = args.addKeywords(v)
		}
		if err != nil {
			return nil, err
		}
	}
	f.at = k.at
	return f.th.CallWith(callee, args)
}

func (a *Args) addKeywords(mapping Value) error {
	d := AsDict(mapping)
	if d == nil {
		return Errorf(TypeError, "argument after ** must be a mapping, not %s", mapping.Type().Name)
	}
	before := slices.Clip(a.Keywords) // the keys cannot clash with each other
	for key, v := range d.All() {
		name, err := newKeyword(before, key)
		if err != nil {
			return err
		}
		a.Keywords = append(a.Keywords, Keyword{name, v})
	}
	return nil
}

func (a *Args) addKeyword(key, v Value) error {
	name, err := newKeyword(a.Keywords, key)
	a.Keywords = append(a.Keywords, Keyword{name, v})
	return err
}

func newKeyword(others []Keyword, key Value) (string, error) {
	name, ok := key.(Str)
	if !ok {
		return "", Errorf(TypeError, "keywords must be strings")
	}
	if slices.ContainsFunc(others, func(k Keyword) bool { return k.Name == string(name) }) {
		return "", Errorf(TypeError, "got multiple values for keyword argument '%s'", name)
	}
	return string(name), nil
}

// checkKeywords refuses a keyword that a module's function does not take.
func (c *compiler) checkKeywords(n *syntax.Call) {
	fn, ok := c.static(n.Func).(*Builtin)
	if !ok {
		return
	}
	for _, arg := range n.Args {
		if named, ok := arg.(*syntax.Named); ok && fn.parsed().named < 0 {
			err := fn.signature.bindKeyword(c.th, Keyword{named.Name, None}, make([]Value, len(fn.signature.params)))
			if err != nil && asException(err).fatal {
				c.reject(named, err)
			}
		}
	}
}
