package python

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/python/rounded"
)

// A formula is an expression that only reads and does arithmetic, such as a[i-1] * p.mass + math.sqrt(x). It is
// tried first on bare ints and floats, with no Value made on the way. Since that changes nothing, a try
// that meets anything else, an overflow or an error just gives up, and the expression is evaluated as usual.
type formula struct {
	form       form
	op         Op
	slot       int
	fixed      *Value
	builtin    Value // what a global variable hides, or a module's member
	x, y       *formula
	attribute  *attribute
	args       []*formula
	operations int
}

type form uint8

const (
	localForm  form = iota // in slot
	fixedForm              // a constant or a global variable
	sharedForm             // in the cell in slot
	memberForm             // builtin, of the module x
	attributeForm
	itemForm // x[y]
	// The rest give only numbers.
	binaryForm
	negativeForm
	callForm // x(args)
)

// A bare is a number that is no Value. Its float is set for an int too.
type bare struct {
	float Float
	int   Int
	kind  bareKind
}

type bareKind uint8

const (
	notBare bareKind = iota
	bareInt
	bareFloat
)

func intBare(i Int) bare     { return bare{Float(i), i, bareInt} }
func floatBare(x Float) bare { return bare{float: x, kind: bareFloat} }

func bareOf(v Value) bare {
	if x, ok := v.(Float); ok {
		return floatBare(x)
	}
	if i, ok := v.(Int); ok {
		return intBare(i)
	}
	return bare{}
}

// value reads a formula that is no calculation. It returns nil to give up, and gives no hold.
func (n *formula) value(f *frame) Value {
	switch n.form {
	case localForm:
		return f.locals[n.slot]
	case fixedForm:
		if v := *n.fixed; v != nil {
			return v
		}
		return n.builtin
	case sharedForm:
		return f.locals[n.slot].(*cell).value
	case memberForm:
		if n.x.value(f) != nil {
			return n.builtin
		}
	case attributeForm:
		if x, ok := n.x.value(f).(*instance); ok {
			if own := n.attribute.own(f.th, x); own != nil {
				return *own
			}
			n.attribute.meet(f.th, x.class)
			return n.attribute.member
		}
	case itemForm:
		return n.item(f)
	default:
	}
	return nil
}

func (n *formula) item(f *frame) Value {
	var items []Value
	switch container := n.x.value(f).(type) {
	case *List:
		items = container.Items
	case Tuple:
		items = container
	case *Dict:
		switch key := n.y.value(f); key.(type) {
		case Str, Int:
			if e, _, _ := container.find(f.th, key); e != nil { // the usual way meets any error again
				return e.value
			}
		}
		return nil
	default:
		return nil
	}
	i := n.y.number(f)
	if i.int < 0 {
		i.int += Int(len(items))
	}
	if i.kind != bareInt || uint(i.int) >= uint(len(items)) {
		return nil
	}
	return items[i.int]
}

// number calculates the formula. It returns the zero bare to give up.
func (n *formula) number(f *frame) bare {
	switch n.form {
	case localForm:
		return bareOf(f.locals[n.slot])
	case fixedForm:
		return bareOf(*n.fixed)
	case binaryForm:
	case negativeForm:
		x := n.x.number(f)
		if x.kind == bareFloat {
			return floatBare(-x.float)
		}
		return bareArithmetic(Sub, intBare(0), x)
	case callForm:
		return n.call(f)
	default:
		return bareOf(n.value(f))
	}
	var x, y bare
	if n.x.form == localForm { // as number would, but without the call
		x = bareOf(f.locals[n.x.slot])
	} else {
		x = n.x.number(f)
	}
	if x.kind == notBare {
		return x
	}
	if n.y.form == localForm {
		y = bareOf(f.locals[n.y.slot])
	} else {
		y = n.y.number(f)
	}
	if x.kind|y.kind >= bareFloat && y.kind != notBare {
		if z, ok := quickFloat(n.op, x.float, y.float); ok {
			return floatBare(z)
		}
	}
	return bareArithmetic(n.op, x, y)
}

func bareArithmetic(op Op, x, y bare) bare {
	switch {
	case x.kind == notBare || y.kind == notBare:
	case x.kind == bareInt && y.kind == bareInt && op != Div:
		if z, ok := quickInt(op, x.int, y.int); ok {
			return intBare(z)
		}
	case x.kind == bareInt && y.kind == bareInt && !(exactFloat(x.int) && exactFloat(y.int)):
	case op == Pow:
		return finite(rounded.Pow(float64(x.float), float64(y.float)))
	default:
		if z, ok := quickFloat(op, x.float, y.float); ok {
			return floatBare(z)
		}
	}
	return bare{}
}

// finite gives up on a result that may stand for an error.
func finite(x float64) bare {
	if x-x != 0 {
		return bare{}
	}
	return floatBare(Float(x))
}

// compare gives up unless floats compare as the numbers do.
func (x bare) compare(op Op, y bare) (holds, ok bool) {
	if x.kind == bareInt && y.kind == bareInt {
		return ordered(op, x.int, y.int), true
	}
	return ordered(op, x.float, y.float), x.kind != notBare && y.kind != notBare && exactFloat(x.int) && exactFloat(y.int)
}

// A bareForm is what a built-in function does to one number.
type bareForm func(x bare) bare

// OnReals gives a function of one number a quicker form, which is used wherever its result is finite.
func (b *Builtin) OnReals(f func(float64) float64) *Builtin {
	b.bare = func(x bare) bare { return finite(f(float64(x.float))) }
	return b
}

var lenFunc, minFunc, maxFunc *Builtin

// addBareForms is for the built-in functions.
func addBareForms() {
	lenFunc, minFunc, maxFunc = builtins["len"].(*Builtin), builtins["min"].(*Builtin), builtins["max"].(*Builtin)
	builtins["abs"].(*Builtin).bare = func(x bare) bare {
		if x.int < 0 {
			return bareArithmetic(Sub, intBare(0), x)
		}
		x.float = Float(math.Abs(float64(x.float)))
		return x
	}
}

func (n *formula) call(f *frame) bare {
	switch callee := n.x.value(f).(type) {
	case *Builtin:
		switch {
		case callee == minFunc && len(n.args) > 1:
			return n.extreme(f, Lt)
		case callee == maxFunc && len(n.args) > 1:
			return n.extreme(f, Gt)
		case len(n.args) > 1:
		case callee == lenFunc:
			return bareLen(f.th, n.args[0].value(f))
		case callee.bare != nil:
			if x := n.args[0].number(f); x.kind != notBare {
				return callee.bare(x)
			}
		}
	case *Type:
		switch x := n.args[0].number(f); {
		case len(n.args) > 1 || x.kind == notBare:
		case callee == FloatType:
			return finite(float64(x.float))
		case callee == IntType && x.kind == bareInt:
			return x
		case callee == IntType && math.Abs(float64(x.float)) < 1<<63:
			return intBare(Int(x.float))
		}
	}
	return bare{}
}

func bareLen(th *Thread, v Value) bare {
	switch v.(type) {
	case *List, Tuple, *Dict, *Set, Str:
		n, _ := th.Len(v) // cannot fail for these
		return intBare(Int(n))
	}
	return bare{}
}

// extreme gives up on a NaN, whose identity a script could test.
func (n *formula) extreme(f *frame, beats Op) bare {
	best := n.args[0].number(f)
	for _, arg := range n.args[1:] {
		x := arg.number(f)
		if better, ok := x.compare(beats, best); !ok || best.float != best.float {
			return bare{}
		} else if better {
			best = x
		}
	}
	return best
}
