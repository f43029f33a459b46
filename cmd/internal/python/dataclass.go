package python

import (
	"slices"
	"strings"
)

var frozenInstanceError = class("dataclasses.FrozenInstanceError", AttributeError)

// A dataclass is what the decorator of that name adds to a class.
type dataclass struct {
	fields []*field
	frozen bool
}

// A field has a default, a function that makes one, or neither.
type field struct {
	name             string
	key              Value // the name, interned
	initial, factory Value
}

var fieldType = &Type{Name: "dataclasses.Field"}

func (*field) Type() *Type { return fieldType }

func (f *field) optional() bool { return f.initial != nil || f.factory != nil }

// A generated is a method that the decorator writes.
type generated struct{ *Builtin }

func (generated) BindsReceiver() {}

// Dataclasses loads the module of that name.
func Dataclasses(*Thread) Members {
	members := Funcs(
		Func("dataclass(cls?, /, *, frozen?)", func(th *Thread, a []Value) (Value, error) {
			frozen, err := th.Flag(a[1])
			decorate := Func("dataclass(cls, /)", func(th *Thread, a []Value) (Value, error) { return a[0], makeDataclass(th, a[0], frozen) })
			if a[0] == nil || err != nil {
				return orError(decorate, err)
			}
			return th.Call(decorate, a[0])
		}),
		Func("field(*, default?, default_factory?)", func(_ *Thread, a []Value) (Value, error) {
			return &field{initial: a[0], factory: a[1]}, nil
		}),
		Func("replace(obj, /, **changes)", replaceFields),
	)
	members[frozenInstanceError.ShortName()] = frozenInstanceError
	return members
}

func makeDataclass(th *Thread, v Value, frozen bool) error {
	t, ok := v.(*Type)
	if !ok || t.defined == nil || t.Is(baseException) {
		return Refusef("dataclass() takes a class of the script's that is not an exception")
	}
	d := &dataclass{frozen: frozen}
	for _, ancestor := range slices.Backward(t.lineage()) {
		if ancestor.defined.data != nil {
			d.fields = slices.Clone(ancestor.defined.data.fields)
		}
	}
	for _, name := range t.defined.fields {
		if err := d.add(th, t, th.intern(name)); err != nil {
			return err
		}
	}
	for i := 1; i < len(d.fields); i++ {
		if d.fields[i-1].optional() && !d.fields[i].optional() {
			return Errorf(TypeError, "non-default argument '%s' follows default argument", d.fields[i].name)
		}
	}
	t.defined.data, t.defined.width = d, len(d.fields)
	th.classChanges++
	for name, method := range d.methods() {
		if t.Statics[name] == nil {
			t.Statics[name] = method
		}
	}
	return nil
}

// freezes reports whether the class is a frozen dataclass, or inherits the name as a field of one.
func (t *Type) freezes(name string) bool {
	for class := t; class.defined != nil; class = class.Bases[0] {
		if d := class.defined.data; d != nil && d.frozen {
			return class == t || slices.ContainsFunc(d.fields, func(f *field) bool { return f.name == name })
		}
	}
	return false
}

func (d *dataclass) add(th *Thread, t *Type, key Value) error {
	name := string(key.(Str))
	f := &field{name: name, key: key, initial: t.inherited(name)}
	if given, ok := f.initial.(*field); ok {
		f.initial, f.factory = given.initial, given.factory
		if t.Statics[name] = f.initial; f.initial == nil {
			delete(t.Statics, name)
		}
	}
	if _, isTuple := f.initial.(tupleLike); f.initial != nil && !isTuple {
		if _, err := th.hash(f.initial); err != nil {
			return Errorf(ValueError, "mutable default <class '%s'> for field %s is not allowed: use default_factory", f.initial.Type().Name, name)
		}
	}
	if i := slices.IndexFunc(d.fields, func(old *field) bool { return old.name == name }); i >= 0 {
		d.fields[i] = f
	} else {
		d.fields = append(d.fields, f)
	}
	return nil
}

func (d *dataclass) methods() Members {
	params := []string{"self"}
	for _, f := range d.fields {
		if params = append(params, f.name); f.optional() {
			params[len(params)-1] += "?"
		}
	}
	// Each body gets the instance and the values of its fields.
	method := func(signature string, body func(th *Thread, x *instance, values Tuple, a []Value) (Value, error)) Value {
		return generated{Func(signature, func(th *Thread, a []Value) (Value, error) {
			x, values, err := d.open(th, a[0])
			if err != nil {
				return nil, err
			}
			return body(th, x, values, a[1:])
		})}
	}
	methods := Members{
		"__init__": generated{QuickFunc("__init__("+strings.Join(params, ", ")+")", d.initialise)},
		"__repr__": method("__repr__(self)", d.repr),
		"__eq__":   method("__eq__(self, other)", d.equal),
		"__hash__": None,
	}
	if d.frozen {
		methods["__hash__"] = method("__hash__(self)", func(th *Thread, _ *instance, values Tuple, _ []Value) (Value, error) {
			h, err := th.hash(values)
			return orError(Int(h), err)
		})
	}
	return methods
}

func asInstance(v Value) (*instance, error) {
	if x, ok := v.(*instance); ok {
		return x, nil
	}
	return nil, Errorf(TypeError, "expected an instance of a dataclass, not '%s'", v.Type().Name)
}

// open returns an instance with the values of its fields.
func (d *dataclass) open(th *Thread, v Value) (*instance, Tuple, error) {
	x, err := asInstance(v)
	values := make(Tuple, len(d.fields))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = th.Attr(x, d.fields[i].name)
	}
	return x, values, err
}

func (d *dataclass) initialise(th *Thread, a []Value) (Value, error) {
	x, err := asInstance(a[0])
	if err != nil {
		return nil, err
	}
	for i, f := range d.fields {
		v := a[i+1]
		if v == nil && f.factory != nil {
			v, err = th.Call(f.factory)
		} else if v == nil {
			v = f.initial
		}
		if err != nil {
			return nil, err
		}
		_ = x.attrs.SetItem(th, f.key, v) // a str is always a valid key
	}
	_, err = x.special(th, "__post_init__")
	return nil, err
}

func (d *dataclass) repr(th *Thread, x *instance, values Tuple, _ []Value) (Value, error) {
	return strResult(th.reprOnce(x, "...", func() (string, error) {
		parts := make([]string, len(values))
		for i, v := range values {
			s, err := th.reprJoin("", v)
			if err != nil {
				return "", err
			}
			parts[i] = d.fields[i].name + "=" + s
		}
		return x.class.Name + "(" + strings.Join(parts, ", ") + ")", nil
	}))
}

func (d *dataclass) equal(th *Thread, x *instance, values Tuple, a []Value) (Value, error) {
	if a[0].Type() != x.class {
		return notImplemented, nil
	}
	_, others, err := d.open(th, a[0])
	if err != nil {
		return nil, err
	}
	return th.Binary(Eq, values, others)
}

func replaceFields(th *Thread, a []Value) (Value, error) {
	types := a[0].Type().lineage()
	i := slices.IndexFunc(types, func(t *Type) bool { return t.defined.data != nil })
	if i < 0 {
		return nil, Errorf(TypeError, "replace() should be called on dataclass instances")
	}
	d, merged := types[i].defined.data, NewDict()
	x, values, err := d.open(th, a[0])
	if err != nil {
		return nil, err
	}
	for i, f := range d.fields {
		_ = merged.SetItem(th, f.key, values[i]) // a str is always a valid key
	}
	var args Args
	if err := merged.Update(th, a[1]); err != nil {
		return nil, err
	}
	if err := args.addKeywords(merged); err != nil {
		return nil, err
	}
	return x.class.Call(th, args)
}
