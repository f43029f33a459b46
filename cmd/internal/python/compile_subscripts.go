package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// A Subscript is one item of a key: a value or, if that is nil, a slice.
type Subscript struct{ Value, Start, Stop, Step Value }

func (s *Subscript) value() Value {
	if s.Value != nil {
		return s.Value
	}
	return Slice{s.Start, s.Stop, s.Step}
}

// KeyOf is the key that has some items. One item is not put in a tuple.
func KeyOf(items []Subscript) Value {
	if len(items) == 1 {
		return items[0].value()
	}
	return tupleOf(items)
}

func tupleOf(items []Subscript) Value {
	v, tuple := newTuple(len(items))
	for i := range items {
		tuple[i] = items[i].value()
	}
	return v
}

// Subscripts are the items of a key that is a tuple.
func Subscripts(tuple []Value) []Subscript {
	items := make([]Subscript, len(tuple))
	for i, v := range tuple {
		if s, ok := v.(Slice); ok {
			items[i] = Subscript{Start: s.Start, Stop: s.Stop, Step: s.Step}
		} else {
			items[i].Value = v
		}
	}
	return items
}

// A key is what stands between square brackets. A [Counted] container takes its items as they are, with no tuple or slice made.
type key struct {
	// items has one operand for a value, and three for a slice.
	items   [][]operand
	isTuple bool
	// whole is the key as one operand, if it is neither a tuple nor a slice, or is a constant.
	whole *operand
	// first and second are the items, if there are one or two and none is a slice.
	first, second *operand
}

func (c *compiler) key(n syntax.Expr) key {
	var k key
	items := []syntax.Expr{n}
	if tuple, ok := n.(*syntax.Display); ok && tuple.Kind == syntax.Tuple && len(tuple.Items) > 0 && !slices.ContainsFunc(tuple.Items, isStarred) {
		items, k.isTuple = tuple.Items, true
	}
	for _, item := range items {
		if s, ok := item.(*syntax.Slice); ok {
			k.items = append(k.items, []operand{c.operand(s.Parts[0]), c.operand(s.Parts[1]), c.operand(s.Parts[2])})
		} else {
			k.items = append(k.items, []operand{c.operand(item)})
		}
	}
	if !k.isTuple && len(k.items[0]) == 1 {
		k.whole = &k.items[0][0]
	} else if c.literal(n) != nil {
		k.whole = new(c.operand(n))
	}
	if len(k.items) <= 2 && len(k.items[0]) == 1 && len(k.items[len(k.items)-1]) == 1 {
		if k.first = &k.items[0][0]; len(k.items) == 2 {
			k.second = &k.items[1][0]
		}
	}
	return k
}

// pair evaluates the first item, and the second if there is one.
func (k *key) pair(f *frame) (i, j Value, err error) {
	if i = k.first.peek(f); i == nil {
		if i, err = k.first.evaluate(f); err != nil {
			return nil, nil, err
		}
	}
	if k.second != nil {
		if j = k.second.peek(f); j == nil {
			j, err = k.second.evaluate(f)
		}
	}
	return i, j, err
}

// pushPair is push for what pair has evaluated.
func (f *frame) pushPair(i, j Value) (base int) {
	base = len(f.keys)
	if f.keys = append(f.keys, Subscript{Value: i}); j != nil {
		f.keys = append(f.keys, Subscript{Value: j})
	}
	return base
}

// of is the part of a container that the key names.
func (k *key) of(f *frame, container Counted, at *site) (v Value, err error) {
	var base int
	if k.first != nil {
		i, j, err := k.pair(f)
		if err != nil {
			return nil, err
		}
		if v = container.Element(i, j); v != nil {
			release(i)
			release(j)
			return v, nil
		}
		base = f.pushPair(i, j)
	} else if base, err = k.push(f); err != nil {
		return nil, err
	}
	f.at = at
	v, err = container.Part(f.keys[base:])
	f.pop(base)
	return v, err
}

// push evaluates the items onto the frame's stack of them, from base on.
func (k *key) push(f *frame) (base int, err error) {
	base = len(f.keys)
	for _, operands := range k.items {
		var value, start, stop, step Value
		if len(operands) == 1 {
			if value = operands[0].peek(f); value == nil {
				value, err = operands[0].evaluate(f)
			}
		} else if start, stop, err = both(f, &operands[0], &operands[1]); err == nil {
			if step = operands[2].peek(f); step == nil {
				step, err = operands[2].evaluate(f)
			}
		}
		if err != nil {
			f.pop(base)
			return base, err
		}
		// Setting the fields one by one is much quicker than appending.
		top := len(f.keys)
		if top == cap(f.keys) {
			f.keys = slices.Grow(f.keys, len(k.items))
		}
		f.keys = f.keys[:top+1]
		if item := &f.keys[top]; value != nil {
			item.Value = value
		} else {
			item.Value, item.Start, item.Stop, item.Step = nil, start, stop, step
		}
	}
	return base, nil
}

// pop releases the items from base on.
func (f *frame) pop(base int) {
	for i := base; i < len(f.keys); i++ {
		if item := &f.keys[i]; item.Value != nil {
			release(item.Value)
		} else {
			release(item.Start)
			release(item.Stop)
		}
	}
	f.keys = f.keys[:base]
}

// value evaluates the key for any other container.
func (k *key) value(f *frame) (v Value, err error) {
	if k.whole != nil {
		return k.whole.value(f)
	}
	base, err := k.push(f)
	if err != nil {
		return nil, err
	}
	if k.isTuple {
		v = tupleOf(f.keys[base:])
	} else {
		v = f.keys[base].value()
	}
	f.keys = f.keys[:base]
	return v, nil
}

func (c *compiler) subscript(n *syntax.Subscript) expression {
	x, key, at := c.operand(n.X), c.key(n.Key), c.site(n)
	return func(f *frame) (v Value, err error) {
		container := x.peek(f)
		if container == nil {
			if container, err = x.evaluate(f); err != nil {
				return nil, err
			}
		}
		if isCounted(container) {
			v, err = key.of(f, asCounted(container), at)
			release(container)
			return v, err
		}
		if key.whole != nil {
			v = key.whole.peek(f)
		}
		if v == nil {
			if v, err = key.value(f); err != nil {
				return nil, err
			}
		}
		if item := listItem(container, v); item != nil {
			return hold(*item), nil
		}
		f.at = at
		return f.th.heldItem(container, v)
	}
}

// heldItem gives just one hold on an item.
func (th *Thread) heldItem(container, key Value) (Value, error) {
	if d, ok := container.(*Dict); ok {
		return d.GetItem(th, key)
	}
	return held(th.GetItem(container, key))
}

// A part is a target that is container[key] or container.key.
type part struct {
	container operand
	key       key
	attribute *attribute // or nil
	at        *site
}

func (c *compiler) part(n syntax.Expr) *part {
	if attr, ok := n.(*syntax.Attribute); ok {
		return &part{container: c.operand(attr.X), attribute: c.attribute(attr), at: c.site(n)}
	}
	item := n.(*syntax.Subscript)
	return &part{container: c.operand(item.X), key: c.key(item.Key), at: c.site(n)}
}

// find evaluates the container and the key. The key is nil for an attribute, and where its items are on the frame's stack from base on.
func (p *part) find(f *frame) (container, key Value, base int, err error) {
	if container, err = p.container.value(f); err == nil {
		key, base, err = p.findIn(f, container)
	}
	return container, key, base, err
}

func (p *part) findIn(f *frame, container Value) (key Value, base int, err error) {
	switch base = len(f.keys); {
	case p.attribute != nil:
	case isCounted(container):
		_, err = p.key.push(f)
	default:
		key, err = p.key.value(f)
	}
	return key, base, err
}

// get gives a hold on what has been found.
func (p *part) get(f *frame, container, key Value, base int) (Value, error) {
	if item := listItem(container, key); item != nil {
		return hold(*item), nil
	}
	if p.attribute != nil {
		return held(p.attribute.get(f, container))
	}
	if f.at = p.at; key == nil {
		return asCounted(container).Part(f.keys[base:])
	}
	return f.th.heldItem(container, key)
}

// set takes over a hold on v, and those that find has made.
func (p *part) set(f *frame, container, key Value, base int, v Value) error {
	if item := listItem(container, key); item != nil {
		*item = v
		return nil
	}
	if p.attribute != nil {
		return p.attribute.set(f, container, v)
	}
	f.at = p.at
	if d, ok := container.(*Dict); ok {
		old, err := d.replace(f.th, key, v)
		release(old)
		return err
	}
	if key != nil {
		return f.th.SetItem(container, key, v)
	}
	err := asCounted(container).SetPart(f.keys[base:], v)
	f.pop(base)
	release(v)
	release(container)
	return err
}

// assign takes over a hold on v.
func (p *part) assign(f *frame, v Value) error {
	container, err := p.container.value(f)
	if err != nil {
		return err
	}
	if p.key.first == nil || !isCounted(container) {
		key, base, err := p.findIn(f, container)
		if err != nil {
			return err
		}
		return p.set(f, container, key, base, v)
	}
	i, j, err := p.key.pair(f)
	switch {
	case err != nil:
		return err
	case !asCounted(container).SetElement(i, j, v):
		return p.set(f, container, nil, f.pushPair(i, j), v)
	}
	release(i)
	release(j)
	release(v)
	release(container)
	return nil
}
