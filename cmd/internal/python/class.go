package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// classCell is the variable through which methods find their class, for super().
const classCell = "__class__"

// A definition is what a class statement says besides the attributes, which are the type's Statics.
type definition struct {
	module string
	fields []string        // the annotated names
	slots  map[string]bool // nil unless __slots__ restricts the instances
	width  int             // how many attributes an instance is expected to get
	data   *dataclass
}

func (c *compiler) class(n *syntax.Class) expression {
	base, s, at := constant(ObjectType), c.scopes[n], c.site(n)
	if n.Base != nil {
		base = c.expr(n.Base)
	}
	for _, v := range s.own {
		if isSpecial(v.name) && !slices.Contains(specialNames(), v.name) {
			c.fail(n, syntaxError, "troupe does not support %s in a class: use an ordinary method", v.name)
		}
	}
	defer c.within(surroundings{scope: s})()
	code, body, module := c.code(s, n), c.block(n.Body), c.script.module
	code.body = func(f *frame) (flow, error) {
		how, err := body(f)
		statics := Members{"__doc__": docString(n.Body), "__module__": Str(module)}
		f.result = s.collect(f, &Type{Name: n.Name, Statics: statics, defined: &definition{module: module, fields: n.Fields}})
		return how, err
	}
	return func(f *frame) (Value, error) {
		parent, err := base(f)
		if err != nil {
			return nil, err
		}
		f.at = at
		t, err := (&function{code: code, free: s.closeOver(f)}).run(f.th.newFrame(code.slots))
		if err != nil {
			return nil, err
		}
		if err := t.(*Type).derive(parent); err != nil {
			return nil, err
		}
		return t, t.(*Type).restrict(f.th)
	}
}

// collect makes the variables of a class's body the attributes of t.
func (s *scope) collect(f *frame, t *Type) *Type {
	for _, v := range s.own {
		switch value := f.locals[v.slot]; {
		case v.name == classCell && v.shared:
			value.(*cell).value = t
		case value != nil:
			t.Statics[v.name] = hold(value)
		}
	}
	return t
}

func (t *Type) derive(parent Value) error {
	base, ok := parent.(*Type)
	switch {
	case !ok || base != ObjectType && base.defined == nil && !base.Is(baseException):
		return Refusef("a class can derive only from an exception or from another of the script's; hold the value in an attribute")
	case base.Is(baseException) && len(t.Statics) > 2:
		return Refusef("a class of exceptions can have only a docstring; pass the details as arguments, and read them from .args")
	case len(base.lineage()) >= maxAncestors:
		return Refusef("a class can have at most %d ancestors", maxAncestors)
	}
	if t.Statics["__eq__"] != nil && t.Statics["__hash__"] == nil {
		t.Statics["__hash__"] = None
	}
	t.Bases = []*Type{base}
	return nil
}

const maxAncestors = 200

// restrict reads __slots__, which count only if every ancestor has them too.
func (t *Type) restrict(th *Thread) error {
	names, slots := t.Statics["__slots__"], map[string]bool{}
	if base := t.Bases[0].defined; names == nil || base != nil && base.slots == nil {
		return nil
	} else if base != nil {
		slots = maps.Clone(base.slots)
	}
	if one, ok := names.(Str); ok {
		names = Tuple{one}
	}
	err := th.Each(names, func(v Value) error {
		name, err := th.Text(v)
		slots[syntax.Mangle(t.Name, name)] = true
		return err
	})
	if !slots["__dict__"] {
		t.defined.slots = slots
	}
	return err
}

// admits returns why the class's instances may not be given an attribute, if they may not.
func (t *Type) admits(name string) error {
	switch d := t.defined; {
	case isSpecial(name):
		return Refusef("cannot set the attribute '%s' of a '%s' object", name, t.Name)
	case t.freezes(name):
		return Errorf(frozenInstanceError, "cannot assign to field '%s'", name)
	case d.slots != nil && !d.slots[name] && asProperty(t.inherited(name)) == nil:
		return Errorf(AttributeError, "'%s' object has no attribute '%s'", t.Name, name)
	}
	return nil
}

// lineage is t and its ancestors, as far as the script has defined them.
func (t *Type) lineage() (types []*Type) {
	for ; t.defined != nil; t = t.Bases[0] {
		types = append(types, t)
	}
	return types
}

// inherited is an attribute of a script's class or of its nearest ancestor, or nil.
func (t *Type) inherited(name string) Value {
	for ; t.defined != nil; t = t.Bases[0] {
		if v := t.Statics[name]; v != nil {
			return v
		}
	}
	return nil
}

// SetAttr implements [HasSetAttr].
func (t *Type) SetAttr(th *Thread, name string, v Value) error {
	if t.defined == nil || isSpecial(name) {
		return Refusef("cannot set the attribute '%s' of the class '%s'", name, t.Name)
	}
	t.Statics[name] = v
	th.classChanges++
	return nil
}

func isSpecial(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// A Binder is a callable that, like a function, becomes a method when a class holds it.
type Binder interface {
	Callable
	BindsReceiver()
}

// BindsReceiver implements [Binder].
func (*function) BindsReceiver() {}

// bind is a class's attribute as it is seen through an instance or, if self is nil, through the class.
func (th *Thread) bind(attr, self Value, class *Type) (Value, error) {
	switch v := attr.(type) {
	case Binder:
		if self != nil {
			return boundMethod{attr, self}, nil
		}
	case *descriptor:
		switch {
		case v.class == staticMethodType:
			return v.get, nil
		case v.class == classMethodType:
			return boundMethod{v.get, class}, nil
		case self != nil:
			return th.callOn(v.get, self, nil)
		}
	}
	return attr, nil
}

// A boundMethod is a function with its first argument.
type boundMethod struct{ fn, self Value }

var methodType = &Type{Name: "method"}

func (boundMethod) Type() *Type { return methodType }

func (m boundMethod) Call(th *Thread, args Args) (Value, error) {
	args.Positional = append([]Value{m.self}, args.Positional...)
	return th.Forward(m.fn, args)
}

func (m boundMethod) Attr(th *Thread, name string) (Value, error) { return th.Attr(m.fn, name) }

func (boundMethod) AttrNames() []string { return nil }

func (m boundMethod) Held() Value { return Tuple{m.self} }

// A descriptor is a property, a static method or a class method.
type descriptor struct {
	class    *Type
	get, set Value
}

func (d *descriptor) Type() *Type { return d.class }

var (
	propertyType     = &Type{Name: "property", Absent: "deleter fdel fget fset getter"}
	staticMethodType = &Type{Name: "staticmethod"}
	classMethodType  = &Type{Name: "classmethod"}
	superType        = &Type{Name: "super"}
)

func classBuiltins() []*Type {
	types := []*Type{propertyType, staticMethodType, classMethodType}
	for _, t := range types {
		t.New = QuickFunc(t.Name+"(function, /)", func(_ *Thread, a []Value) (Value, error) { return &descriptor{class: t, get: a[0]}, nil })
	}
	propertyType.Methods = Methods(Method("setter(self, function, /)", func(_ *Thread, d *descriptor, a []Value) (Value, error) {
		return &descriptor{propertyType, d.get, a[0]}, nil
	}))
	superType.New = QuickFunc("super(type, obj, /)", func(_ *Thread, a []Value) (Value, error) {
		s := &super{self: a[1], class: a[1].Type()}
		if class, ok := a[1].(*Type); ok {
			s.self, s.class = nil, class
		}
		if s.after, _ = a[0].(*Type); s.after == nil || s.after.defined == nil || !s.class.Is(s.after) {
			return nil, Errorf(TypeError, "super(type, obj): obj must be an instance or subtype of type")
		}
		return s, nil
	})
	return append(types, superType)
}

// A super finds the attributes that a class has overridden.
type super struct {
	after, class *Type
	self         Value // nil in a class method
}

func (*super) Type() *Type { return superType }

func (s *super) Attr(th *Thread, name string) (Value, error) {
	attr := s.after.Bases[0].inherited(name)
	if attr == nil && name == "__init__" {
		return QuickFunc("__init__()", func(*Thread, []Value) (Value, error) { return None, nil }), nil
	}
	return th.bind(attr, s.self, s.class)
}

func (*super) AttrNames() []string { return nil }
