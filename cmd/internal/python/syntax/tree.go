// Package syntax parses the subset of Python 3.12 that scripts may use.
//
// What is valid Python but outside the subset is an [Error] that says so, with
// the alternative if there is one. The parser takes linear time and bounded
// stack on any input. Annotations are parsed and dropped.
package syntax

import "math/big"

// A Pos is a place in the source. Both parts start at 1, and a column is a code point.
type Pos struct{ Line, Column int }

// At returns p, so that a node that embeds a Pos is a [Node].
func (p Pos) At() Pos { return p }

// A Node is a statement or an expression. The place of an operation is that of
// its operator, and the place of a call is that of the function's name.
type Node interface{ At() Pos }

// An Expr is an expression.
type Expr = Node

// A Stmt is a statement.
type Stmt = Node

// The expressions.
type (
	// Name is a variable.
	Name struct {
		Pos
		Name string
	}
	// Keyword is None, True, False or "...".
	Keyword struct {
		Pos
		Word string
	}
	// Int is an integer literal.
	Int struct {
		Pos
		Value *big.Int
	}
	// Float is a float literal.
	Float struct {
		Pos
		Value float64
	}
	// Imaginary is a literal such as 2j.
	Imaginary Float
	// String is a string literal.
	String struct {
		Pos
		Value string
	}
	// FString is an f-string, whose parts are each a *String or a *Field.
	FString struct {
		Pos
		Parts []Expr
	}
	// Field is {X!Conversion:Spec} in an f-string.
	Field struct {
		Pos
		X          Expr
		Conversion byte     // or 0
		Spec       *FString // or nil
	}
	// Display is a tuple, list, set or dict written out. A dict's items are
	// each a *Pair or a *Starred.
	Display struct {
		Pos
		Kind  Kind
		Items []Expr
	}
	// Pair is Key: Value in a dict.
	Pair struct {
		Pos
		Key, Value Expr
	}
	// Comprehension builds a container or, for the kind Tuple, a generator.
	Comprehension struct {
		Pos
		Kind    Kind
		Item    Expr
		Clauses []Clause
	}
	// Starred is *X or **X.
	Starred struct {
		Pos
		X      Expr
		Double bool
	}
	// Unary is Op X, for "-", "+", "~" and "not".
	Unary struct {
		Pos
		Op string
		X  Expr
	}
	// Binary is X Op Y, for arithmetic, "and" and "or".
	Binary struct {
		Pos
		Op   string
		X, Y Expr
	}
	// Compare is a chain of comparisons. Each link's Y is compared with the operand before it.
	Compare struct {
		Pos
		First Expr
		Links []Link
	}
	// Conditional is Then if Test else Else.
	Conditional struct {
		Pos
		Test, Then, Else Expr
	}
	// Walrus is Target := X.
	Walrus struct {
		Pos
		Target *Name
		X      Expr
	}
	// Yield is yield X or yield from X; X may be nil.
	Yield struct {
		Pos
		X    Expr
		From bool
	}
	// Attribute is X.Name.
	Attribute struct {
		Pos
		X    Expr
		Name string
	}
	// Subscript is X[Key].
	Subscript struct {
		Pos
		X, Key Expr
	}
	// Slice is start:stop:step, with nil for each part left out.
	Slice struct {
		Pos
		Parts [3]Expr
	}
	// Call is Func(Args).
	Call struct {
		Pos
		Func Expr
		Args []Expr
	}
	// Named is the argument Name=X.
	Named struct {
		Pos
		Name string
		X    Expr
	}
	// Function is a lambda, or what a def assigns.
	Function struct {
		Pos
		Name           string
		Params         []Param
		PositionalOnly int // how many of Params precede "/"
		Positional     int // how many precede the first "*"
		Body           []Stmt
	}
	// Class is what a class statement assigns.
	Class struct {
		Pos
		Name   string
		Base   Expr     // may be nil
		Fields []string // the names that the body annotates
		Body   []Stmt
	}
)

// A Kind is a kind of container.
type Kind uint8

// The kinds of container.
const (
	Tuple Kind = iota
	List
	Set
	Dict
)

// A Clause is "for Target in Iterable if Test..." in a comprehension.
type Clause struct {
	Pos
	Target, Iterable Expr
	Tests            []Expr
}

// A Link is one comparison in a chain. Its Op may be "not in" or "is not".
type Link struct {
	Pos
	Op string
	Y  Expr
}

// A Param is a parameter of a function.
type Param struct {
	Name    string
	Stars   int
	Default Expr // or nil
}

// The statements. An expression is a statement too, and a def is an Assign of a [Function].
type (
	// Assign is Targets[0] = Targets[1] = ... = X.
	Assign struct {
		Pos
		Targets []Expr
		X       Expr
	}
	// Augmented is Target Op= X.
	Augmented struct {
		Pos
		Op        string
		Target, X Expr
	}
	// Jump is pass, break or continue.
	Jump struct {
		Pos
		Word string
	}
	// Return is return X; X may be nil.
	Return struct {
		Pos
		X Expr
	}
	// Raise is raise X from Cause; either may be nil.
	Raise struct {
		Pos
		X, Cause Expr
	}
	// Assert is assert Test, Message; Message may be nil.
	Assert struct {
		Pos
		Test, Message Expr
	}
	// Delete is del Target.
	Delete struct {
		Pos
		Target Expr
	}
	// Declare is global or nonlocal.
	Declare struct {
		Pos
		Global bool
		Names  []*Name
	}
	// Import is import Module as Target or, with a Member, from Module import
	// Member as Target. Target is nil if Member is "*".
	Import struct {
		Pos
		Module, Member string
		Target         *Name
		Dots           int  // before Module, in a relative import
		Root           bool // import a.b, which assigns a
	}
	// If is if Test: Body else: Else.
	If struct {
		Pos
		Test       Expr
		Body, Else []Stmt
	}
	// While is while Test: Body else: Else.
	While If
	// For is for Target in Iterable: Body else: Else.
	For struct {
		Pos
		Target, Iterable Expr
		Body, Else       []Stmt
	}
	// With is with X as Target: Body; Target may be nil.
	With struct {
		Pos
		X, Target Expr
		Body      []Stmt
	}
	// Try is a try statement.
	Try struct {
		Pos
		Body, Else, Finally []Stmt
		Handlers            []Handler
	}
)

// A Handler is except Class as Target: Body; Class and Target may be nil.
type Handler struct {
	Pos
	Class  Expr
	Target *Name
	Body   []Stmt
}
