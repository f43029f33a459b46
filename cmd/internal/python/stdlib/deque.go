package stdlib

import (
	"fmt"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

// A deque keeps its items in items[head:], with room at both ends to grow.
type deque struct {
	items   []value
	head    int
	limit   int // -1 for none
	changes int
}

var dequeType = &python.Type{
	Name:   "collections.deque",
	Absent: "copy count extendleft index insert maxlen remove reverse rotate",
	New: python.Func("deque(iterable?, maxlen?)", func(th *thread, a []value) (value, error) {
		limit, err := th.IndexOr(a[1], -1)
		if err == nil && limit < 0 && python.Given(a[1]) {
			err = python.Errorf(python.ValueError, "maxlen must be non-negative")
		}
		if err != nil {
			return nil, err
		}
		d := &deque{limit: limit}
		return d, th.Each(orDefault(a[0], python.Tuple{}), d.pushRight)
	}),
	Methods: python.Methods(
		python.Method("append(self, x, /)", func(_ *thread, d *deque, a []value) (value, error) { return nil, d.pushRight(a[0]) }),
		python.Method("appendleft(self, x, /)", func(_ *thread, d *deque, a []value) (value, error) { return nil, d.pushLeft(a[0]) }),
		python.Method("pop(self)", func(_ *thread, d *deque, _ []value) (value, error) { return d.pop(false) }),
		python.Method("popleft(self)", func(_ *thread, d *deque, _ []value) (value, error) { return d.pop(true) }),
		python.Method("extend(self, iterable, /)", func(th *thread, d *deque, a []value) (value, error) {
			return nil, d.extend(th, a[0])
		}),
		python.Method("clear(self)", func(_ *thread, d *deque, _ []value) (value, error) {
			*d = deque{limit: d.limit, changes: d.changes + 1}
			return nil, nil
		}),
	),
}

func (*deque) Type() *python.Type { return dequeType }

// list shares the deque's items.
func (d *deque) list() *python.List { return python.NewList(d.items[d.head:]) }

func (d *deque) Held() value { return d.list() }

func (d *deque) size() int { return len(d.items) - d.head }

func (d *deque) Len(*thread) (int, error) { return d.size(), nil }

func (d *deque) pushRight(v value) error {
	if len(d.items) == cap(d.items) {
		d.centre()
	}
	d.items = append(d.items, v)
	return d.trim(true)
}

func (d *deque) extend(th *thread, items value) error {
	if python.Same(d, items) {
		items = python.NewTuple(d.items[d.head:]...)
	}
	return th.Each(items, d.pushRight)
}

func (d *deque) InPlace(th *thread, op python.Op, other value) (value, error) {
	if op != python.Add {
		return nil, nil
	}
	return d, d.extend(th, other)
}

func (d *deque) pushLeft(v value) error {
	if d.head == 0 {
		d.centre()
	}
	d.head--
	d.items[d.head] = v
	return d.trim(false)
}

// centre leaves room at each end in proportion to the size.
func (d *deque) centre() {
	room := d.size()/2 + 16
	d.items, d.head = append(make([]value, room, d.size()+2*room), d.items[d.head:]...), room
}

// trim follows each push.
func (d *deque) trim(left bool) error {
	if d.changes++; d.limit >= 0 && d.size() > d.limit {
		_, err := d.pop(left)
		return err
	}
	return python.CheckLength(d.size())
}

func (d *deque) pop(left bool) (v value, _ error) {
	if d.size() == 0 {
		return nil, python.Errorf(python.IndexError, "pop from an empty deque")
	}
	d.changes++
	if last := len(d.items) - 1; left {
		v, d.items[d.head] = d.items[d.head], nil
		d.head++
	} else {
		v, d.items[last] = d.items[last], nil
		d.items = d.items[:last]
	}
	return v, nil
}

func (d *deque) GetItem(th *thread, key value) (value, error) {
	i, err := th.Integer(key)
	if err != nil {
		return nil, err
	}
	return d.list().GetItem(th, i)
}

func (d *deque) SetItem(th *thread, key, v value) error {
	i, err := th.Integer(key)
	if err != nil {
		return err
	}
	return d.list().SetItem(th, i, v)
}

func (d *deque) Iter(th *thread) (python.Iterator, error) {
	changes := d.changes
	next, err := d.list().Iter(th)
	return func() (value, error) {
		if d.changes != changes {
			return nil, python.Errorf(python.RuntimeError, "deque mutated during iteration")
		}
		return next()
	}, err
}

func (d *deque) Binary(th *thread, op python.Op, other value, reflected bool) (value, error) {
	if other, ok := other.(*deque); ok && op.IsComparison() && !reflected {
		return th.Binary(op, d.list(), other.list())
	}
	return nil, nil
}

func (d *deque) Repr(th *thread) (string, error) {
	s, err := th.Repr(d.list())
	if d.limit >= 0 {
		s += fmt.Sprintf(", maxlen=%d", d.limit)
	}
	return "deque(" + s + ")", err
}
