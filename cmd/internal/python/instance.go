package python

import "fmt"

// An Object is of a class that the script has defined. It has the Go methods of every protocol, whatever its class has.
type Object interface {
	// IsSequence reports whether the class has a length and items.
	IsSequence() bool
}

// An instance is an object of a class that the script has defined.
type instance struct {
	class *Type
	attrs *Dict
}

func (th *Thread) construct(class *Type, args Args) (Value, error) {
	self := &instance{class, NewDict()}
	init, err := th.bind(class.inherited("__init__"), self, class)
	switch {
	case err != nil:
	case init != nil:
		_, err = th.Forward(init, args)
	case len(args.Positional)+len(args.Keywords) > 0:
		err = Errorf(TypeError, "%s() takes no arguments", class.Name)
	}
	return orError(self, err)
}

func (x *instance) Type() *Type { return x.class }

func (x *instance) Held() Value { return x.attrs }

// property is the class's property of that name, or nil.
func (x *instance) property(name string) *descriptor {
	if d, ok := x.class.inherited(name).(*descriptor); ok && d.class == propertyType {
		return d
	}
	return nil
}

func (x *instance) Attr(th *Thread, name string) (Value, error) {
	if name == "__dict__" {
		return x.attrs, nil
	}
	if v, err := x.attrs.Get(th, Str(name)); v != nil || err != nil {
		return v, err
	}
	return th.bind(x.class.inherited(name), x, x.class)
}

func (x *instance) AttrNames() (names []string) {
	for key := range x.attrs.All() {
		names = append(names, fmt.Sprint(key))
	}
	return names
}

func (x *instance) SetAttr(th *Thread, name string, v Value) error {
	switch p, data := x.property(name), x.class.defined.data; {
	case isSpecial(name):
		return Refusef("cannot set the attribute '%s' of a '%s' object", name, x.class.Name)
	case data != nil && data.frozen:
		return Errorf(frozenInstanceError, "cannot assign to field '%s'", name)
	case p == nil:
		return x.attrs.SetItem(th, Str(name), v)
	case p.set == nil:
		return Errorf(AttributeError, "property '%s' of '%s' object has no setter", name, x.class.Name)
	default:
		_, err := th.Call(p.set, x, v)
		return err
	}
}

// special calls a method such as __len__. It returns nil if there is none, or if it returns NotImplemented.
func (x *instance) special(th *Thread, name string, args ...Value) (Value, error) {
	method, err := th.bind(x.class.inherited(name), x, x.class)
	if method == nil || err != nil {
		return nil, err
	}
	result, err := th.Forward(method, Args{Positional: args})
	if result == notImplemented {
		return nil, nil
	}
	return result, err
}

// required is special for a method that must be there. The complaint has a place for the class's name.
func (x *instance) required(th *Thread, name, complaint string, args ...Value) (Value, error) {
	result, err := x.special(th, name, args...)
	if result == nil && err == nil {
		err = Errorf(TypeError, complaint, x.class.Name)
	}
	return result, err
}

// IsSequence implements [Object].
func (x *instance) IsSequence() bool { return x.has("__len__") && x.has("__getitem__") }

func (x *instance) has(name string) bool { return x.class.inherited(name) != nil }
