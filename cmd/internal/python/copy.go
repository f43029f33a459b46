package python

import (
	"cmp"
	"reflect"
	"slices"
)

// Copy loads the module of that name.
func Copy(*Thread) Members {
	return Funcs(
		Func("copy(x)", func(th *Thread, a []Value) (Value, error) { return (&copier{th: th}).copy(a[0]) }),
		Func("deepcopy(x)", func(th *Thread, a []Value) (Value, error) { return (&copier{th, map[Value]Value{}}).copy(a[0]) }),
	)
}

// A copier is deep if it has a record of its copies, which keeps shared values shared.
type copier struct {
	th   *Thread
	made map[Value]Value
}

func (c *copier) copy(v Value) (Value, error) {
	switch v := v.(type) {
	case *singleton, Bool, Int, *BigInt, Float, Complex, Str, Range, *Type, *function, *Builtin:
		return v, nil
	case Tuple:
		items := slices.Clone(v)
		return items, c.deepen(items)
	}
	if c.made != nil && reflect.ValueOf(v).Comparable() && c.made[v] != nil {
		return c.made[v], nil
	}
	twin, err := c.shallow(v)
	if c.made == nil || err != nil {
		return twin, err
	}
	c.made[v] = twin
	switch twin := twin.(type) {
	case *List:
		err = c.deepen(twin.Items)
	case mapping:
		err = c.deepenDict(twin.dict())
	case *instance:
		err = c.deepenDict(&twin.attrs)
	case *Set:
		err = c.deepenSet(twin)
	case Holder:
		if _, ok := twin.Held().(*List); ok {
			err = Refusef("troupe cannot make a deep copy of a '%s'; make a list of it first", v.Type().Name)
		}
	}
	return twin, err
}

func (c *copier) shallow(v Value) (Value, error) {
	if x, ok := v.(*instance); ok {
		return &instance{class: x.class, attrs: *x.attrs.Copy()}, nil
	}
	if method, _ := v.Type().method("copy"); method != nil {
		return c.th.Call(method, v)
	}
	return nil, Refusef("troupe cannot copy a '%s'; make a new one", v.Type().Name)
}

func (c *copier) deepen(items []Value) error {
	return c.th.Nested(func() (err error) {
		for i := 0; i < len(items) && c.made != nil && err == nil; i++ {
			items[i], err = c.copy(items[i])
		}
		return err
	})
}

// deepenDict fills the dict again, since a copy of a key may have another hash.
func (c *copier) deepenDict(d *Dict) error {
	old := *d
	*d = Dict{}
	for key, v := range old.All() {
		pair := []Value{key, v}
		if err := c.deepen(pair); err != nil {
			return err
		}
		if err := d.SetItem(c.th, pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) deepenSet(s *Set) error {
	items, err := c.th.Items(s)
	if err = cmp.Or(err, c.deepen(items)); err != nil {
		return err
	}
	*s = *emptySet(s.frozen)
	return s.update(c.th, Tuple(items))
}
