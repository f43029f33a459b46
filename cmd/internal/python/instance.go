package python

import "fmt"

// An Object is of a class that the script has defined. It has the Go methods of every protocol, whatever its class has.
type Object interface {
	// IsSequence reports whether the class has a length and items.
	IsSequence() bool
}

// An instance is an object of a class that the script has defined.
type instance struct {
	class  *Type
	attrs  Dict
	serial uint64 // its hash, unless the class has its own. An address would order a set differently in each run.
}

// maxWidth bounds the room that a new instance is given for attributes.
const maxWidth = 32

func newInstance(class *Type) *instance {
	return &instance{class: class, attrs: Dict{entries: make([]dictEntry, 0, class.defined.width)}}
}

func (th *Thread) construct(class *Type, args Args) (Value, error) {
	self := newInstance(class)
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

func (x *instance) Held() Value { return &x.attrs }

// asProperty returns a class's attribute if it is a property, and otherwise nil.
func asProperty(member Value) *descriptor {
	if d, ok := member.(*descriptor); ok && d.class == propertyType {
		return d
	}
	return nil
}

func (x *instance) Attr(th *Thread, name string) (Value, error) {
	if name == "__dict__" {
		return &x.attrs, nil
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
	if err := x.class.admits(name); err != nil {
		return err
	}
	switch p := asProperty(x.class.inherited(name)); {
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
	method, self := x.class.inherited(name), Value(x)
	if _, ok := method.(*function); !ok {
		var err error
		if method, err = th.bind(method, x, x.class); method == nil || err != nil {
			return nil, err
		}
		self = nil
	}
	result, err := th.callOn(method, self, args)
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
