package python

import (
	"math"
	"math/big"
	"strings"
)

// A Value is anything that a script can hold.
type Value interface {
	Type() *Type
}

// A Type is a class. Types are compared by address.
type Type struct {
	Name    string              // with its module, unless built in: "numpy.ndarray"
	Bases   []*Type             // for isinstance, except clauses and methods
	New     *Builtin            // what calling the type does; may be nil
	Methods map[string]*Builtin // each takes the receiver as its first argument; see [Methods]
	Statics Members             // attributes of the type itself
	Absent  string              // the attributes that only CPython's type has, with spaces between

	defined *definition // nil unless the script has defined the class
}

// The built-in types that functions may be given, as in dtype=float.
var (
	ObjectType = &Type{Name: "object"}
	TypeType   = &Type{Name: "type"}
	BoolType   = &Type{Name: "bool", Bases: []*Type{IntType}}
	IntType    = &Type{Name: "int", Absent: "as_integer_ratio conjugate to_bytes"}
	FloatType  = &Type{Name: "float", Absent: "conjugate hex"}
	StrType    = &Type{Name: "str", Absent: "encode expandtabs isprintable maketrans translate"}
	TupleType  = &Type{Name: "tuple"}
	ListType   = &Type{Name: "list"}
	DictType   = &Type{Name: "dict"}

	sliceType = &Type{Name: "slice"}
)

// Type returns the type of types.
func (*Type) Type() *Type { return TypeType }

// Is reports whether t is base or derives from it.
func (t *Type) Is(base *Type) bool {
	if t == base || base == ObjectType {
		return true
	}
	for _, b := range t.Bases {
		if b.Is(base) {
			return true
		}
	}
	return false
}

// ShortName returns the type's __name__.
func (t *Type) ShortName() string { return t.Name[strings.LastIndexByte(t.Name, '.')+1:] }

// A singleton is the only value of its type.
type singleton struct {
	class  *Type
	repr   string
	serial uint64 // tells the results of object() apart in a hash
}

func (s *singleton) Type() *Type { return s.class }

// None and Ellipsis are compared with ==.
var (
	None     Value = &singleton{class: &Type{Name: "NoneType"}, repr: "None"}
	Ellipsis Value = &singleton{class: &Type{Name: "ellipsis"}, repr: "Ellipsis"}
)

// Given reports whether an optional argument is neither omitted nor None.
func Given(v Value) bool { return v != nil && !identical(v, None) }

type (
	// Bool is a bool.
	Bool bool
	// Int is an int that fits in 64 bits.
	Int int64
	// BigInt is an int that does not fit in an [Int]. It never changes.
	BigInt big.Int
	// Float is a float.
	Float float64
	// Str is a str, in valid UTF-8.
	Str string
	// Tuple is a tuple. Comparing two tuples with Go's == panics: use [Same].
	Tuple []Value
	// List is a list.
	List struct{ Items []Value }
	// Slice is start:stop:step, with None for each part left out.
	Slice struct{ Start, Stop, Step Value }
)

// Type returns bool.
func (Bool) Type() *Type { return BoolType }

// Type returns int.
func (Int) Type() *Type { return IntType }

// Type returns int.
func (*BigInt) Type() *Type { return IntType }

// Type returns float.
func (Float) Type() *Type { return FloatType }

// Type returns str.
func (Str) Type() *Type { return StrType }

// Type returns tuple.
func (Tuple) Type() *Type { return TupleType }

// Type returns list.
func (*List) Type() *Type { return ListType }

// Type returns slice.
func (Slice) Type() *Type { return sliceType }

// NewList returns a list that owns items.
func NewList(items []Value) *List { return &List{Items: items} }

// Big returns the number, which the caller must not change.
func (b *BigInt) Big() *big.Int { return (*big.Int)(b) }

// FromBig returns n as an [Int] if it fits, and otherwise as a *[BigInt] that owns it.
func FromBig(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return (*BigInt)(n)
}

// FromUint64 returns n as an int.
func FromUint64(n uint64) Value {
	if n <= math.MaxInt64 {
		return Int(n)
	}
	return (*BigInt)(new(big.Int).SetUint64(n))
}
