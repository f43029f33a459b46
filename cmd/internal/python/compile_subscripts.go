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
	return k
}

// push evaluates the items onto the frame's stack of them, from base on.
func (k *key) push(f *frame) (base int, err error) {
	base = len(f.keys)
	for _, operands := range k.items {
		var values [3]Value
		for i := range operands {
			if values[i] = operands[i].peek(f); values[i] == nil {
				if values[i], err = operands[i].evaluate(f); err != nil {
					f.pop(base)
					return base, err
				}
			}
		}
		if len(operands) == 1 {
			f.keys = append(f.keys, Subscript{Value: values[0]})
		} else {
			f.keys = append(f.keys, Subscript{nil, values[0], values[1], values[2]})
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
		if v = k.whole.peek(f); v == nil {
			return k.whole.evaluate(f)
		}
		return v, nil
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
			base, err := key.push(f)
			if err == nil {
				f.at = at
				v, err = container.(Counted).Part(f.keys[base:])
				f.pop(base)
			}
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
		return held(f.th.GetItem(container, v))
	}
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
	if container = p.container.peek(f); container == nil {
		if container, err = p.container.evaluate(f); err != nil {
			return nil, nil, 0, err
		}
	}
	switch base = len(f.keys); {
	case p.attribute != nil:
	case isCounted(container):
		_, err = p.key.push(f)
	default:
		key, err = p.key.value(f)
	}
	return container, key, base, err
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
		return container.(Counted).Part(f.keys[base:])
	}
	return held(f.th.GetItem(container, key))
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
	if f.at = p.at; key != nil {
		return f.th.SetItem(container, key, v)
	}
	err := container.(Counted).SetPart(f.keys[base:], v)
	f.pop(base)
	release(v)
	release(container)
	return err
}

// assign takes over a hold on v.
func (p *part) assign(f *frame, v Value) error {
	container, key, base, err := p.find(f)
	if err != nil {
		return err
	}
	return p.set(f, container, key, base, v)
}
