package python

// An Op is an operator.
type Op uint8

// The operators. Those up to Ge take two operands, and the rest one.
const (
	Add Op = iota
	Sub
	Mul
	Div
	FloorDiv
	Mod
	Pow
	MatMul
	LShift
	RShift
	And
	Or
	Xor
	DivMod
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Neg
	Pos
	Invert
	Abs
)

var opNames = [...]string{
	"+", "-", "*", "/", "//", "%", "**", "@", "<<", ">>", "&", "|", "^", "divmod()",
	"==", "!=", "<", "<=", ">", ">=", "-", "+", "~", "abs()",
}

// String returns the operator as a script writes it.
func (op Op) String() string { return opNames[op] }

// IsComparison reports whether op is one of == != < <= > >=.
func (op Op) IsComparison() bool { return Eq <= op && op <= Ge }

// An Iterator returns the next item, or nil once there are no more.
type Iterator func() (Value, error)

// HasBinary is a value with binary operators and comparisons.
type HasBinary interface {
	// Binary returns "self op other", or "other op self" if reflected; a
	// comparison is not mirrored. It returns nil to decline.
	Binary(th *Thread, op Op, other Value, reflected bool) (Value, error)
}

// HasInPlace is a value that an augmented assignment changes.
type HasInPlace interface {
	// InPlace does "self op= other" and returns the value to assign, which is
	// usually self. It returns nil to fall back on the binary operator.
	InPlace(th *Thread, op Op, other Value) (Value, error)
}

// HasUnary is a value with some of Neg, Pos, Invert and Abs.
type HasUnary interface {
	// Unary returns nil to decline.
	Unary(th *Thread, op Op) (Value, error)
}

// HasTruth is a value that may be false. Without it, a value is true unless its length is 0.
type HasTruth interface {
	Truth(th *Thread) (bool, error)
}

// HasLen is a value with a length.
type HasLen interface {
	Len(th *Thread) (int, error)
}

// HasGetItem is a value that can be subscripted. The key of x[a:b, None, ...]
// is Tuple{Slice{a, b, None}, None, Ellipsis}. With [HasLen], it serves reversed.
type HasGetItem interface {
	GetItem(th *Thread, key Value) (Value, error)
}

// HasSetItem is a value that supports x[key] = v.
type HasSetItem interface {
	SetItem(th *Thread, key, v Value) error
}

// HasAttrs is a value with attributes besides its type's methods.
type HasAttrs interface {
	// Attr returns nil if there is no such attribute.
	Attr(th *Thread, name string) (Value, error)
	// AttrNames lists the attributes, for suggestions.
	AttrNames() []string
}

// HasSetAttr is a value that supports x.name = v.
type HasSetAttr interface {
	SetAttr(th *Thread, name string, v Value) error
}

// Iterable is a value that a for loop accepts.
type Iterable interface {
	Iter(th *Thread) (Iterator, error)
}

// Container is a value with its own "in". Without it, "in" iterates.
type Container interface {
	Contains(th *Thread, item Value) (bool, error)
}

// HasNumber is a value that int(), float(), math and % formats accept.
type HasNumber interface {
	// Number returns a Bool, Int, *BigInt or Float.
	Number(th *Thread) (Value, error)
}

// HasIndex is a value that may serve as an integer in range, subscripts and the like.
type HasIndex interface {
	// Index returns an Int or *BigInt, or nil if the value is no integer.
	Index(th *Thread) (Value, error)
}

// HasKey is a value that may be a key of a dict or an item of a set. A value
// with [HasBinary] and without HasKey is unhashable; others hash by identity.
type HasKey interface {
	// Key returns the built-in value that self hashes and compares as, or nil
	// if it is unhashable.
	Key(th *Thread) (Value, error)
}

// HasRound is a value that round accepts. Without it, round uses [HasNumber].
type HasRound interface {
	// Round is round(self, digits); digits is nil if omitted or None.
	Round(th *Thread, digits Value) (Value, error)
}

// HasRepr is a value with its own repr, which is its str too unless it has [HasStr].
type HasRepr interface {
	Repr(th *Thread) (string, error)
}

// HasStr is a value whose str differs from its repr.
type HasStr interface {
	Str(th *Thread) (string, error)
}

// HasFormat is a value that takes a format specification, as in f"{x:.3f}".
// A number can pass spec on to [Thread.Format]. Without HasFormat, an empty
// spec gives the value's str, and any other is an error.
type HasFormat interface {
	Format(th *Thread, spec string) (string, error)
}

// HasPath is a value besides a str that names a file.
type HasPath interface {
	Path() string
}

// A Holder is a foreign container that [Thread.VisitVariables] looks into.
type Holder interface {
	// Held returns a list, tuple or dict of the contents.
	Held() Value
}

// Callable is a value that can be called. The callee may keep args.
type Callable interface {
	Call(th *Thread, args Args) (Value, error)
}

// ContextManager is a value that a with statement accepts.
type ContextManager interface {
	// Enter returns the value for "as".
	Enter(th *Thread) (Value, error)
	// Exit runs however the block ends.
	Exit(th *Thread) error
}
