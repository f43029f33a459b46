package python

import "github.com/troupe-array/troupe/cmd/internal/python/syntax"

// An attribute is a compiled x.name. It remembers what it found for the last x, since the next is usually alike.
type attribute struct {
	name string
	key  Value
	hash uint64
	at   *site

	place    int // among an instance's entries
	class    *Type
	changes  int      // the thread's classChanges when class was looked at
	method   *Builtin // of a built-in class
	member   Value    // of a script's class
	settable bool     // an assignment does nothing but store the value
}

func (c *compiler) attribute(n *syntax.Attribute) *attribute {
	key := c.th.intern(n.Name)
	hash, _ := c.th.hash(key) // a str always has one
	return &attribute{name: n.Name, key: key, hash: hash, at: c.site(n)}
}

// intern returns the same Value for equal texts, which makes them quick to compare.
func (th *Thread) intern(text string) Value {
	if th.interned[text] == nil {
		th.interned[text] = Str(text).value()
	}
	return th.interned[text]
}

// meet makes the attribute's memory that of class.
func (a *attribute) meet(th *Thread, class *Type) {
	if a.class != class || a.changes != th.classChanges {
		a.lookUp(th, class)
	}
}

func (a *attribute) lookUp(th *Thread, class *Type) {
	a.class, a.changes = class, th.classChanges
	if class.defined == nil {
		a.method, _ = class.method(a.name)
		return
	}
	a.method, a.member = nil, class.inherited(a.name)
	a.settable = asProperty(a.member) == nil && class.admits(a.name) == nil
}

// own returns the instance's own variable of that name, or nil.
func (a *attribute) own(th *Thread, x *instance) *Value {
	entries := x.attrs.entries
	if a.place >= len(entries) || !identical(entries[a.place].key, a.key) {
		place, _ := x.attrs.locate(th, a.key, a.hash) // strs compare without error
		if place < 0 {
			return nil
		}
		a.place = place
	}
	return &entries[a.place].value
}

func (a *attribute) get(f *frame, v Value) (Value, error) {
	if x, ok := v.(*instance); ok {
		if own := a.own(f.th, x); own != nil {
			return *own, nil
		}
		if a.meet(f.th, x.class); a.member != nil {
			f.at = a.at
			return f.th.bind(a.member, x, x.class)
		}
	}
	f.at = a.at
	a.meet(f.th, v.Type())
	if a.method == nil {
		return f.th.dataAttr(v, a.name)
	}
	return f.th.Attr(v, a.name)
}

// callee is get for a call. It leaves a method unbound, and then returns its receiver too.
func (a *attribute) callee(f *frame, v Value) (callee, self Value, err error) {
	if x, ok := v.(*instance); ok {
		a.meet(f.th, x.class)
		if fn, ok := a.member.(*function); ok && a.own(f.th, x) == nil {
			return fn, v, nil
		}
	} else if a.meet(f.th, v.Type()); a.method != nil {
		return a.method, v, nil
	}
	callee, err = a.get(f, v)
	return callee, nil, err
}

// set takes over a hold on v.
func (a *attribute) set(f *frame, object, v Value) error {
	if x, ok := object.(*instance); ok {
		if a.meet(f.th, x.class); a.settable {
			if own := a.own(f.th, x); own != nil {
				rebind(own, v)
				return nil
			}
			x.class.defined.width = min(len(x.attrs.entries)+1, maxWidth)
			return x.attrs.insert(a.key, a.hash, v)
		}
	}
	f.at = a.at
	return f.th.SetAttr(object, a.name, v)
}

func (c *compiler) getAttribute(n *syntax.Attribute) expression {
	x, member, a := c.operand(n.X), c.static(n), c.attribute(n)
	return func(f *frame) (v Value, err error) {
		if v = x.peek(f); v == nil {
			if v, err = x.evaluate(f); err != nil {
				return nil, err
			}
		}
		if member != nil {
			return hold(member), nil
		}
		if isCounted(v) {
			if field := asCounted(v).Field(a.name); field != nil {
				release(v)
				return field, nil
			}
		}
		return held(a.get(f, v))
	}
}
