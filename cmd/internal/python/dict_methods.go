package python

// A dictView is the result of keys, values or items.
type dictView struct {
	source *Dict
	class  *Type
}

var (
	keysType   = &Type{Name: "dict_keys"}
	valuesType = &Type{Name: "dict_values"}
	itemsType  = &Type{Name: "dict_items"}
)

func (v *dictView) Type() *Type { return v.class }

func (v *dictView) Len(*Thread) (int, error) { return v.source.size, nil }

func (v *dictView) Iter(*Thread) (Iterator, error) { return v.walk(1), nil }

// walk iterates forwards, or backwards if step is -1.
func (v *dictView) walk(step int) Iterator {
	d, size, i := v.source, v.source.size, v.source.first
	if step < 0 {
		i = len(d.entries) - 1
	}
	left := size
	return func() (Value, error) {
		if d.size != size {
			return nil, Errorf(RuntimeError, "dictionary changed size during iteration")
		}
		for uint(i) < uint(len(d.entries)) && d.entries[i].key == nil {
			i += step
		}
		if uint(i) >= uint(len(d.entries)) {
			return nil, nil
		}
		if left--; left < 0 {
			return nil, Errorf(RuntimeError, "dictionary keys changed during iteration")
		}
		i += step
		return v.pick(&d.entries[i-step]), nil
	}
}

func (v *dictView) pick(e *dictEntry) Value {
	switch v.class {
	case keysType:
		return e.key
	case valuesType:
		return hold(e.value)
	}
	return NewTuple(e.key, hold(e.value))
}

func (v *dictView) Contains(th *Thread, item Value) (bool, error) {
	if v.class == keysType {
		return v.source.Contains(th, item)
	}
	if pair, ok := item.(Tuple); ok && len(pair) == 2 && v.class == itemsType {
		return v.source.hasItem(th, pair[0], pair[1])
	}
	return th.find(v, func(x Value) (bool, error) { return th.Equal(x, item) })
}

// Binary treats keys and items as sets.
func (v *dictView) Binary(th *Thread, op Op, other Value, reflected bool) (Value, error) {
	_, isSet := other.(*Set)
	compares := op.IsComparison() && (isSet || other.Type() == keysType || other.Type() == itemsType)
	switch {
	case v.class == valuesType || !compares && setOperations[op] == nil:
		return nil, nil
	case compares && reflected:
		return boolResult(th.compareSets(op, other.(setLike), v))
	case compares:
		return boolResult(th.compareSets(op, v, other.(setLike)))
	}
	if s, ok := other.(*Set); op == And && (!ok || s.frozen || s.size < v.source.size) { // as CPython does, try the smaller's items
		if w, ok := other.(*dictView); ok && w.class != valuesType && w.source.size > v.source.size {
			v, other = w, v
		}
		common := emptySet(false)
		return orError(common, common.addIf(th, other, v, true))
	}
	x, err := th.newSet(v, false)
	if err != nil {
		return nil, err
	}
	y, err := th.asSet(other)
	if err != nil {
		return nil, err
	}
	return x.Binary(th, op, y, reflected)
}

func (v *dictView) Repr(th *Thread) (string, error) {
	items, err := th.Items(v)
	if err != nil {
		return "", err
	}
	return th.reprOnce(v, "...", func() (string, error) { return th.reprItems(v.class.Name+"([", items, "])") })
}

func dictMethod(signature string, body func(th *Thread, d *Dict, a []Value) (Value, error)) *Builtin {
	return QuickFunc(signature, func(th *Thread, a []Value) (Value, error) { return body(th, AsDict(a[0]), a[1:]) })
}

func viewMethod(name string, class *Type) *Builtin {
	return dictMethod(name+"(self)", func(_ *Thread, d *Dict, _ []Value) (Value, error) { return &dictView{d, class}, nil })
}

func init() {
	DictType.New = Func("dict(iterable?, /, **kwargs)", func(th *Thread, a []Value) (Value, error) {
		d := NewDict()
		return orError(d, d.Update(th, a...))
	})
	DictType.Statics = Funcs(Func("fromkeys(iterable, value?, /)", func(th *Thread, a []Value) (Value, error) {
		d := NewDict()
		return orError(d, th.Each(a[0], func(key Value) error { return d.SetItem(th, key, orNone(a[1])) }))
	}))
	DictType.Methods = Methods(
		viewMethod("keys", keysType), viewMethod("values", valuesType), viewMethod("items", itemsType),
		dictMethod("get(self, key, default?, /)", func(th *Thread, d *Dict, a []Value) (Value, error) {
			if v, err := d.Get(th, a[0]); v != nil || err != nil {
				return v, err
			}
			return a[1], nil
		}),
		dictMethod("setdefault(self, key, default?, /)", func(th *Thread, d *Dict, a []Value) (Value, error) {
			if v, err := d.Get(th, a[0]); v != nil || err != nil {
				return v, err
			}
			return a[1], d.SetItem(th, a[0], orNone(a[1]))
		}),
		dictMethod("pop(self, key, default?, /)", func(th *Thread, d *Dict, a []Value) (Value, error) {
			return d.Pop(th, a[0], a[1])
		}),
		dictMethod("update(self, other?, /, **kwargs)", func(th *Thread, d *Dict, a []Value) (Value, error) {
			return nil, d.Update(th, a...)
		}),
		dictMethod("popitem(self)", func(th *Thread, d *Dict, _ []Value) (Value, error) { return d.popLast(th) }),
		dictMethod("copy(self)", func(_ *Thread, d *Dict, _ []Value) (Value, error) { return d.Copy(), nil }),
		dictMethod("clear(self)", func(_ *Thread, d *Dict, _ []Value) (Value, error) {
			*d = Dict{}
			return nil, nil
		}),
	)
}

func orNone(v Value) Value {
	if v == nil {
		return None
	}
	return v
}
