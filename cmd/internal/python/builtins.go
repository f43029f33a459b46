package python

import (
	"maps"
	"strings"
)

// builtins are the names that a script has without importing them.
var builtins Members

// Builtins returns those names and their values.
func Builtins() Members { return maps.Clone(builtins) }

func init() {
	builtins = Funcs(
		QuickFunc("print(*values, sep?, end?, file?, flush?)", printValues),
		Open,
		QuickFunc("len(obj, /)", func(th *Thread, a []Value) (Value, error) {
			n, err := th.Len(a[0])
			return orError(th.NewInt(Int(n)), err)
		}).Borrowing(),
		QuickFunc("repr(obj, /)", func(th *Thread, a []Value) (Value, error) { return strResult(th.Repr(a[0])) }),
		QuickFunc("ascii(obj, /)", func(th *Thread, a []Value) (Value, error) { return strResult(th.convert(a[0], 'a')) }),
		QuickFunc("format(value, spec?, /)", formatValue),
		QuickFunc("isinstance(obj, class, /)", func(th *Thread, a []Value) (Value, error) {
			return boolResult(th.isSubclass(a[0].Type(), a[1]))
		}).Borrowing(),
		QuickFunc("issubclass(class, base, /)", func(th *Thread, a []Value) (Value, error) {
			if class, ok := a[0].(*Type); ok {
				return boolResult(th.isSubclass(class, a[1]))
			}
			return nil, Errorf(TypeError, "issubclass() arg 1 must be a class")
		}),
		QuickFunc("callable(obj, /)", func(_ *Thread, a []Value) (Value, error) {
			if object, ok := a[0].(*instance); ok {
				return Bool(object.has("__call__")), nil
			}
			_, ok := a[0].(Callable)
			return Bool(ok), nil
		}),
		QuickFunc("getattr(obj, name, default?, /)", func(th *Thread, a []Value) (Value, error) {
			return th.attrOr(a[0], a[1], a[2])
		}),
		QuickFunc("hasattr(obj, name, /)", func(th *Thread, a []Value) (Value, error) {
			missing := &cell{}
			v, err := th.attrOr(a[0], a[1], missing)
			return boolResult(!Same(missing, v), err)
		}),
		QuickFunc("setattr(obj, name, value, /)", func(th *Thread, a []Value) (Value, error) {
			name, err := th.Text(a[1])
			if err != nil {
				return nil, err
			}
			return nil, th.SetAttr(a[0], name, a[2])
		}),
		QuickFunc("hash(obj, /)", func(th *Thread, a []Value) (Value, error) {
			h, err := th.hash(a[0])
			return orError(Int(h), err)
		}),
		QuickFunc("exit(code?)", Exit), QuickFunc("quit(code?)", Exit),
	)
	maps.Copy(builtins, numberBuiltins())
	maps.Copy(builtins, iterationBuiltins())
	for _, t := range append(classBuiltins(),
		ObjectType, TypeType, BoolType, IntType, FloatType, StrType, TupleType, ListType, DictType,
		setType, frozensetType, rangeType, sliceType, ComplexType,
	) {
		builtins[t.Name] = t
	}
	for name, t := range classes {
		if name == t.Name {
			builtins[name] = t
		}
	}
	builtins["IOError"], builtins["Ellipsis"], builtins["__debug__"] = OSError, Ellipsis, Bool(true)
	builtins["NotImplemented"] = notImplemented
	addBareForms()
	TypeType.New = QuickFunc("type(obj, /)", func(_ *Thread, a []Value) (Value, error) { return a[0].Type(), nil })
	ObjectType.New = QuickFunc("object()", func(th *Thread, _ []Value) (Value, error) {
		th.hashed++
		return &singleton{ObjectType, "<object object>", th.hashed}, nil
	})
}

// Exit is the body of sys.exit.
func Exit(th *Thread, a []Value) (Value, error) {
	if a[0] == nil {
		return nil, th.Raise(SystemExit)
	}
	return nil, th.Raise(SystemExit, a[0])
}

func printValues(th *Thread, a []Value) (Value, error) {
	separator, sepErr := th.TextOr(a[1], " ")
	end, endErr := th.TextOr(a[2], "\n")
	if sepErr != nil || endErr != nil {
		return nil, Errorf(TypeError, "sep and end must be None or a string")
	}
	file := th.stdout
	if Given(a[3]) {
		if file, _ = a[3].(*File); file == nil {
			return nil, missingAttr(a[3], "write")
		}
	}
	var b strings.Builder
	for i, v := range a[0].(Tuple) {
		s, err := th.Str(v)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(s)
	}
	b.WriteString(end)
	if err := file.WriteString(b.String()); err != nil {
		return nil, err
	}
	if flush, err := th.Flag(a[4]); !flush || err != nil {
		return nil, err
	}
	return nil, file.flush()
}

func formatValue(th *Thread, a []Value) (Value, error) {
	spec, err := th.TextOr(a[1], "")
	if err != nil {
		return nil, err
	}
	return strResult(th.Format(a[0], spec))
}

// isSubclass reports whether class derives from a type, or from any in a tuple or a union.
func (th *Thread) isSubclass(class *Type, base Value) (found bool, err error) {
	switch base := base.(type) {
	case *Type:
		return class.Is(base), nil
	case *annotation:
		return false, onlyAnnotation()
	case *typeUnion:
		return th.isSubclass(class, base.members)
	case Tuple:
		err = th.Nested(func() (err error) {
			found, err = th.find(base, func(v Value) (bool, error) { return th.isSubclass(class, v) })
			return err
		})
		return found, err
	}
	return false, Errorf(TypeError, "expected a type, a tuple of types, or a union, not %s", base.Type().Name)
}

// attrOr is getattr. The fallback may be nil.
func (th *Thread) attrOr(v, name, fallback Value) (Value, error) {
	text, err := th.Text(name)
	if err != nil {
		return nil, err
	}
	attr, err := th.Attr(v, text)
	if err != nil && fallback != nil {
		if e := asException(err); e.class == AttributeError && !e.fatal {
			return fallback, nil
		}
	}
	return attr, err
}
