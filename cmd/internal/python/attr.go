package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// method finds a method of the type or of its bases, and the type that has it.
func (t *Type) method(name string) (*Builtin, *Type) {
	if m := t.Methods[name]; m != nil {
		return m, t
	}
	for _, base := range t.Bases {
		// A type can be a float for isinstance without being a Float in Go.
		if base.isPlain() && t != BoolType {
			continue
		}
		if m, owner := base.method(name); m != nil {
			return m, owner
		}
	}
	return nil, nil
}

func (t *Type) isPlain() bool {
	return t == IntType || t == FloatType || t == StrType || t == TupleType || t == ListType
}

// Repr implements [HasRepr].
func (t *Type) Repr(*Thread) (string, error) {
	if t.defined != nil {
		return "<class '" + t.defined.module + "." + t.Name + "'>", nil
	}
	return "<class '" + t.Name + "'>", nil
}

// Call implements [Callable].
func (t *Type) Call(th *Thread, args Args) (Value, error) {
	switch {
	case t.New != nil:
		return t.New.Call(th, args)
	case t.defined != nil && !t.Is(baseException):
		return th.construct(t, args)
	case !t.Is(baseException):
		return nil, Errorf(TypeError, "cannot create '%s' instances", t.Name)
	case len(args.Keywords) > 0:
		return nil, Errorf(TypeError, "%s() takes no keyword arguments", t.Name)
	}
	return th.instantiate(t, args.Positional)
}

// Attr implements [HasAttrs].
func (t *Type) Attr(th *Thread, name string) (Value, error) {
	if name == "__name__" {
		return Str(t.ShortName()), nil
	}
	if t.defined != nil {
		return th.bind(t.inherited(name), nil, t)
	}
	if v := t.Statics[name]; v != nil {
		return v, nil
	}
	if m, owner := t.method(name); m != nil {
		return &method{fn: m, owner: owner}, nil
	}
	return nil, nil
}

// AttrNames implements [HasAttrs].
func (t *Type) AttrNames() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(t.Statics)), maps.Keys(t.Methods))
}

// A method is x.name or, with no receiver, type.name.
type method struct {
	fn       *Builtin
	owner    *Type
	receiver Value
}

func (*method) Type() *Type { return builtinType }

func (m *method) Repr(*Thread) (string, error) {
	return fmt.Sprintf("<method '%s' of '%s' objects>", m.fn.Name(), m.owner.Name), nil
}

func (m *method) Call(th *Thread, args Args) (Value, error) {
	if m.receiver != nil {
		args.Positional = append([]Value{m.receiver}, args.Positional...)
		return m.fn.Call(th, args)
	}
	if len(args.Positional) > 0 {
		class := args.Positional[0].Type()
		if found, _ := class.method(m.fn.Name()); found == m.fn || class.Is(m.owner) && !m.owner.isPlain() {
			return m.fn.Call(th, args)
		}
	}
	return nil, Errorf(TypeError, "method '%s' needs a '%s' as its first argument", m.fn.Name(), m.owner.Name)
}

// Attr returns v.name.
func (th *Thread) Attr(v Value, name string) (Value, error) {
	if m, owner := v.Type().method(name); m != nil {
		return &method{m, owner, v}, nil
	}
	return th.dataAttr(v, name)
}

// dataAttr is Attr for a name that is no built-in method.
func (th *Thread) dataAttr(v Value, name string) (Value, error) {
	if m, ok := v.(*module); ok {
		return m.attr(th, name)
	}
	if holder, ok := v.(HasAttrs); ok {
		if attr, err := holder.Attr(th, name); attr != nil || err != nil {
			return attr, err
		}
	}
	if attr := plainAttr(v, name); attr != nil {
		return attr, nil
	}
	return nil, missingAttr(v, name)
}

func plainAttr(v Value, name string) Value {
	if name == "__class__" {
		return v.Type()
	}
	switch v := v.(type) {
	case *Builtin:
		if name == "__name__" {
			return Str(v.Name())
		}
	case Slice:
		return Members{"start": v.Start, "stop": v.Stop, "step": v.Step}[name]
	case Range:
		return Members{"start": Int(v.start), "stop": Int(v.stop), "step": Int(v.step)}[name]
	case Int, *BigInt:
		return Members{"real": v, "imag": Int(0), "numerator": v, "denominator": Int(1)}[name]
	case Float:
		return Complex(complex(v, 0)).part(name)
	}
	return nil
}

func missingAttr(v Value, name string) error {
	class := v.Type()
	e := newException(AttributeError, fmt.Sprintf("'%s' object has no attribute '%s'", class.Name, name))
	e.suggest = func() string {
		names := class.AttrNames()
		if holder, ok := v.(HasAttrs); ok {
			names = append(names, holder.AttrNames()...)
		}
		return didYouMean(name, names)
	}
	e.fatal = isSpecial(name) || slices.Contains(strings.Fields(class.Absent), name)
	if e.fatal {
		e.message += " in troupe"
	}
	return e
}

// SetAttr does x.name = v.
func (th *Thread) SetAttr(x Value, name string, v Value) error {
	if holder, ok := x.(HasSetAttr); ok {
		return holder.SetAttr(th, name, v)
	}
	return fatalf(AttributeError, "cannot set the attribute '%s' of a '%s' object", name, x.Type().Name)
}
