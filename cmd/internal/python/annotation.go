package python

// A typeUnion is int | float, which serves isinstance and annotations.
type typeUnion struct{ members Tuple }

var unionType = &Type{Name: "types.UnionType"}

func (*typeUnion) Type() *Type { return unionType }

// union returns x | y for types, and otherwise nil.
func union(x, y Value) Value {
	var u typeUnion
	for _, v := range []Value{x, y} {
		if v == None {
			v = None.Type()
		}
		if class := v.Type(); class != TypeType && class != unionType && v != Annotation {
			return nil
		}
		u.members = append(u.members, v)
	}
	return &u
}

// Annotation stands for any name from typing, and for the likes of list[int].
// It can be subscripted and joined with "|", as a type alias needs.
var Annotation Value = &annotation{}

type annotation struct{ _ byte }

var annotationType = &Type{Name: "typing.Any"}

func (*annotation) Type() *Type { return annotationType }

func (*annotation) GetItem(*Thread, Value) (Value, error) { return Annotation, nil }

func (*annotation) Repr(*Thread) (string, error) { return "", onlyAnnotation() }

func onlyAnnotation() error {
	return Refusef("the names of typing serve only as annotations in troupe")
}

// GetItem implements [HasGetItem].
func (t *Type) GetItem(*Thread, Value) (Value, error) {
	if t.Is(IntType) || t.Is(FloatType) || t == StrType {
		return nil, Errorf(TypeError, "type '%s' is not subscriptable", t.Name)
	}
	return Annotation, nil
}
