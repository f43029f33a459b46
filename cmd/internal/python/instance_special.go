package python

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

var notImplemented Value = &singleton{class: &Type{Name: "NotImplementedType"}, repr: "NotImplemented"}

// operatorWords are the names of the operators' methods, without their underscores.
var operatorWords = strings.Fields(`add sub mul truediv floordiv mod pow matmul lshift rshift and or xor divmod
	eq ne lt le gt ge neg pos invert abs`)

// mirrors has the comparison that swaps each one's operands.
var mirrors = map[Op]Op{Eq: Eq, Ne: Ne, Lt: Gt, Le: Ge, Gt: Lt, Ge: Le}

// The names of each operator's method, and of its reflected and in-place forms.
var operatorMethods, reflectedMethods, inPlaceMethods = methodNames(""), methodNames("r"), methodNames("i")

func methodNames(prefix string) (names []string) {
	for _, word := range operatorWords {
		names = append(names, "__"+prefix+word+"__")
	}
	return names
}

// specialNames are those that a class may define. CPython would call others by itself, and troupe would not.
var specialNames = sync.OnceValue(func() []string {
	names := strings.Fields(`__bool__ __call__ __class__ __contains__ __enter__ __exit__ __format__ __getitem__ __hash__
		__init__ __iter__ __len__ __post_init__ __repr__ __setitem__ __slots__ __str__`)
	return slices.Concat(names, operatorMethods, reflectedMethods[:Eq], inPlaceMethods[:Eq])
})

func (x *instance) Binary(th *Thread, op Op, other Value, reflected bool) (Value, error) {
	y, _ := other.(*instance)
	switch {
	case y == nil || y.class == x.class:
	case reflected && x.precedes(op, y):
		return nil, nil // it has had its turn
	case !reflected && y.precedes(op, x):
		if v, err := y.operate(th, op, x, true); v != nil || err != nil {
			return v, err
		}
	}
	return x.operate(th, op, other, reflected)
}

// precedes reports whether x, as the right operand, is asked first: a subclass may override what its base would do.
func (x *instance) precedes(op Op, left *instance) bool {
	return x.class.Is(left.class) &&
		(op.IsComparison() || !identical(x.class.inherited(reflectedMethods[op]), left.class.inherited(reflectedMethods[op])))
}

func (x *instance) operate(th *Thread, op Op, other Value, reflected bool) (Value, error) {
	switch {
	case op == Ne && !x.has("__ne__"):
		equal, err := x.special(th, "__eq__", other)
		if equal == nil || err != nil {
			return nil, err
		}
		holds, err := th.Truth(equal)
		return boolResult(!holds, err)
	case !reflected:
		return x.special(th, operatorMethods[op], other)
	case op.IsComparison():
		return x.special(th, operatorMethods[mirrors[op]], other)
	}
	return x.special(th, reflectedMethods[op], other)
}

func (x *instance) InPlace(th *Thread, op Op, other Value) (Value, error) {
	return x.special(th, inPlaceMethods[op], other)
}

func (x *instance) Unary(th *Thread, op Op) (Value, error) { return x.special(th, operatorMethods[op]) }

func (x *instance) Truth(th *Thread) (bool, error) {
	v, err := x.special(th, "__bool__")
	if v == nil && err == nil && x.has("__len__") {
		n, err := x.Len(th)
		return n > 0, err
	}
	if v == nil || err != nil {
		return true, err
	}
	holds, ok := v.(Bool)
	if !ok {
		return false, Errorf(TypeError, "__bool__ should return bool, returned %s", v.Type().Name)
	}
	return bool(holds), nil
}

func (x *instance) Len(th *Thread) (int, error) {
	v, err := x.required(th, "__len__", "object of type '%s' has no len()")
	if err != nil {
		return 0, err
	}
	n, err := th.Index(v)
	if n < 0 {
		return 0, Errorf(ValueError, "__len__() should return >= 0")
	}
	return n, err
}

func (x *instance) GetItem(th *Thread, key Value) (Value, error) {
	return x.required(th, "__getitem__", "'%s' object is not subscriptable", key)
}

func (x *instance) SetItem(th *Thread, key, v Value) error {
	_, err := x.required(th, "__setitem__", "'%s' object does not support item assignment", key, v)
	return err
}

func (x *instance) Iter(th *Thread) (Iterator, error) {
	if !x.has("__iter__") && x.has("__getitem__") {
		return x.byIndex(th), nil
	}
	v, err := x.iterator(th)
	if err != nil {
		return nil, err
	}
	return th.Iter(v)
}

// iterator calls __iter__.
func (x *instance) iterator(th *Thread) (Value, error) {
	v, err := x.required(th, "__iter__", "'%s' object is not iterable")
	if _, ok := v.(*instance); ok {
		return nil, Errorf(TypeError, "iter() returned non-iterator of type '%s'", v.Type().Name)
	}
	return v, err
}

// byIndex yields x[0], x[1] and so on, up to an IndexError.
func (x *instance) byIndex(th *Thread) Iterator {
	i := Int(-1)
	return func() (Value, error) {
		i++
		item, err := x.GetItem(th, i)
		if err != nil && asException(err).class.Is(IndexError) {
			return nil, nil
		}
		return item, err
	}
}

func (x *instance) Contains(th *Thread, item Value) (bool, error) {
	if !x.has("__contains__") {
		return th.find(x, func(v Value) (bool, error) { return th.Equal(v, item) })
	}
	found, err := x.special(th, "__contains__", item)
	if err != nil {
		return false, err
	}
	return th.Flag(found)
}

func (x *instance) Call(th *Thread, args Args) (Value, error) {
	method, err := th.bind(x.class.inherited("__call__"), x, x.class)
	if err != nil {
		return nil, err
	}
	if method == nil {
		return nil, Errorf(TypeError, "'%s' object is not callable", x.class.Name)
	}
	return th.Forward(method, args)
}

// text is required for a method that returns a str.
func (x *instance) text(th *Thread, name string, args ...Value) (string, error) {
	v, err := x.required(th, name, "unsupported format string passed to %s.__format__", args...)
	if err != nil {
		return "", err
	}
	return th.Text(v)
}

func (x *instance) Repr(th *Thread) (string, error) {
	if !x.has("__repr__") {
		return fmt.Sprintf("<%s.%s object at %p>", x.class.defined.module, x.class.Name, x), nil
	}
	return x.text(th, "__repr__")
}

func (x *instance) Str(th *Thread) (string, error) {
	if !x.has("__str__") {
		return x.Repr(th)
	}
	return x.text(th, "__str__")
}

func (x *instance) Format(th *Thread, spec string) (string, error) {
	if spec == "" && !x.has("__format__") {
		return x.Str(th)
	}
	return x.text(th, "__format__", Str(spec))
}

func (x *instance) hash(th *Thread) (uint64, error) {
	switch x.class.inherited("__hash__") {
	case nil:
		if x.serial == 0 {
			th.hashed++
			x.serial = th.hashed
		}
		return x.serial, nil
	case None:
		return 0, Errorf(TypeError, "unhashable type: '%s'", x.class.Name)
	}
	v, err := x.required(th, "__hash__", "unhashable type: '%s'")
	if err != nil {
		return 0, err
	}
	n, err := th.Index(v)
	return uint64(n), err
}

// manage runs the block of a with statement between __enter__ and __exit__.
func (x *instance) manage(f *frame, target assignment, body statement) (how flow, err error) {
	const complaint = "'%s' object does not support the context manager protocol"
	th, at := f.th, f.at
	if !x.has("__exit__") {
		return onward, Errorf(TypeError, complaint, x.class.Name)
	}
	v, err := x.required(th, "__enter__", complaint)
	if err != nil {
		return onward, err
	}
	if err = target(f, v); err == nil {
		how, err = body(f)
	}
	raised := Tuple{None, None, None}
	if err != nil {
		e := th.capture(err)
		if e.fatal {
			return onward, e
		}
		err, raised[0], raised[1] = e, e.class, e
	}
	f.at = at
	verdict, exitErr := x.required(th, "__exit__", complaint, raised...)
	if exitErr != nil {
		return onward, exitErr
	}
	if swallowed, truthErr := th.Truth(verdict); swallowed || truthErr != nil {
		err = truthErr
	}
	return how, err
}
