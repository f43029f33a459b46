package stdlib

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadCollections(*thread) python.Members {
	members := python.Funcs(python.Func("namedtuple(typename, field_names)", namedTuple))
	members["defaultdict"], members["Counter"], members["deque"] = defaultDictType, counterType, dequeType
	return members
}

// A defaultDict makes the value for a missing key.
type defaultDict struct {
	*python.Dict
	factory value
}

var defaultDictType = &python.Type{
	Name: "collections.defaultdict", Bases: []*python.Type{python.DictType}, Absent: "default_factory",
	New: python.Func("defaultdict(factory?, iterable?, /, **kwargs)", func(th *thread, a []value) (value, error) {
		if _, ok := a[0].(python.Callable); !ok && python.Given(a[0]) {
			return nil, python.Errorf(python.TypeError, "first argument must be callable or None")
		}
		d := &defaultDict{python.NewDict(), orDefault(a[0], python.None)}
		return d, d.Update(th, a[1:]...)
	}),
	Methods: python.Methods(python.Method("copy(self)", func(_ *thread, d *defaultDict, _ []value) (value, error) {
		return &defaultDict{d.Copy(), d.factory}, nil
	})),
}

func (*defaultDict) Type() *python.Type { return defaultDictType }

func (d *defaultDict) GetItem(th *thread, key value) (value, error) {
	if d.factory == python.None {
		return d.Dict.GetItem(th, key)
	}
	v, err := d.Get(th, key)
	if v != nil || err != nil {
		return v, err
	}
	if v, err = th.Call(d.factory); err != nil {
		return nil, err
	}
	return v, d.SetItem(th, key, v)
}

func (d *defaultDict) Binary(th *thread, op python.Op, other value, reflected bool) (value, error) {
	v, err := d.Dict.Binary(th, op, other, reflected)
	if merged, ok := v.(*python.Dict); ok {
		return &defaultDict{merged, d.factory}, err
	}
	return v, err
}

func (d *defaultDict) InPlace(th *thread, op python.Op, other value) (value, error) {
	if v, err := d.Dict.InPlace(th, op, other); v == nil {
		return nil, err
	}
	return d, nil
}

func (d *defaultDict) Repr(th *thread) (string, error) {
	s, err := th.Repr(python.Tuple{d.factory, d.Dict})
	return "defaultdict" + s, err
}

// A counter is a collections.Counter.
type counter struct{ *python.Dict }

var counterType = &python.Type{
	Name: "collections.Counter", Bases: []*python.Type{python.DictType}, Absent: "elements subtract",
	New: python.Func("Counter(iterable?, /, **kwargs)", func(th *thread, a []value) (value, error) {
		c := &counter{python.NewDict()}
		return c, c.count(th, a)
	}),
	Methods: python.Methods(
		python.Method("update(self, iterable?, /, **kwargs)", func(th *thread, c *counter, a []value) (value, error) {
			return nil, c.count(th, a)
		}),
		python.Method("copy(self)", func(_ *thread, c *counter, _ []value) (value, error) { return &counter{c.Copy()}, nil }),
		python.Method("total(self)", func(th *thread, c *counter, _ []value) (total value, err error) {
			total = python.Int(0)
			for _, n := range c.All() {
				if total, err = th.Binary(python.Add, total, n); err != nil {
					break
				}
			}
			return total, err
		}),
		python.Method("most_common(self, n?)", func(th *thread, c *counter, a []value) (value, error) {
			pairs, err := c.mostCommon(th)
			if err != nil {
				return nil, err
			}
			n, err := th.IndexOr(a[0], len(pairs))
			return python.NewList(pairs[:min(max(n, 0), len(pairs))]), err
		}),
	),
}

func (*counter) Type() *python.Type { return counterType }

func (c *counter) GetItem(th *thread, key value) (value, error) {
	n, err := c.Get(th, key)
	return orDefault(n, python.Int(0)), err
}

// count adds the counts in each mapping, and counts the items of anything else.
func (c *counter) count(th *thread, sources []value) error {
	for _, source := range sources {
		if !python.Given(source) {
			continue
		}
		counts := python.AsDict(source)
		if err := th.Each(source, func(key value) (err error) {
			var more value = python.Int(1)
			if counts != nil {
				more, _ = counts.Get(th, key) // it has just yielded the key
			} else if slot, _ := c.Slot(th, key); slot != nil {
				if n, ok := (*slot).(python.Int); ok && n < math.MaxInt64 {
					*slot = th.NewInt(n + 1)
					return nil
				}
			}
			n, err := c.GetItem(th, key)
			if err == nil {
				n, err = th.Binary(python.Add, n, more)
			}
			if err != nil {
				return err
			}
			return c.SetItem(th, key, n)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (c *counter) mostCommon(th *thread) (pairs []value, err error) {
	for key, n := range c.All() {
		pairs = append(pairs, python.Tuple{key, n})
	}
	byCount, _ := itemGetter(th, []value{python.Int(1), python.Tuple{}})
	return pairs, th.Sort(pairs, byCount, true)
}

func (c *counter) Binary(th *thread, op python.Op, other value, reflected bool) (value, error) {
	switch right, ok := other.(*counter); {
	case !ok:
		return c.Dict.Binary(th, op, other, reflected)
	case op == python.Eq || op == python.Ne:
		equal, err := c.within(th, right)
		if equal {
			equal, err = right.within(th, c)
		}
		return python.Bool(equal == (op == python.Eq)), err
	}
	return nil, python.Refusef("Counter has no operator %s in troupe: use update, or a loop", op)
}

// within reports whether other has each of c's counts. A missing count is 0.
func (c *counter) within(th *thread, other *counter) (same bool, err error) {
	for key, n := range c.All() {
		m, _ := other.GetItem(th, key) // the key has been hashed before
		if same, err = th.Equal(n, m); !same {
			return false, err
		}
	}
	return true, nil
}

// DelItem ignores a missing key.
func (c *counter) DelItem(th *thread, key value) error {
	_, err := c.Pop(th, key, python.None)
	return err
}

func (c *counter) InPlace(th *thread, op python.Op, _ value) (value, error) {
	return c.Binary(th, op, c, false)
}

func (c *counter) Repr(th *thread) (string, error) {
	pairs, err := c.mostCommon(th)
	if len(pairs) == 0 || err != nil {
		return "Counter()", err
	}
	ordered := python.NewDict()
	if err := ordered.Update(th, python.Tuple(pairs)); err != nil {
		return "", err
	}
	return reprCall(th, "Counter", ordered)
}
