package python

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func constant(v Value) expression { return func(*frame) (Value, error) { return v, nil } }

// literal returns the value of a literal, and otherwise nil.
func (c *compiler) literal(n syntax.Expr) Value {
	switch n := n.(type) {
	case nil:
		return None
	case *syntax.Keyword:
		return Members{"None": None, "True": Bool(true), "False": Bool(false), "...": Ellipsis}[n.Word]
	case *syntax.Int:
		return FromBig(n.Value)
	case *syntax.Float:
		return Float(n.Value)
	case *syntax.Imaginary:
		return Complex(complex(0, n.Value))
	case *syntax.String:
		return c.th.intern(n.Value)
	case *syntax.Display:
		if n.Kind == syntax.Tuple {
			return c.literals(n.Items)
		}
	case *syntax.Unary:
		switch n.X.(type) {
		case *syntax.Int, *syntax.Float:
			if n.Op == "-" {
				return unaryArithmetic(Neg, c.literal(n.X))
			}
		}
	}
	return nil
}

// literals returns a tuple of the nodes' values if all are literals, and otherwise nil.
func (c *compiler) literals(nodes []syntax.Expr) Value {
	var items Tuple
	for _, n := range nodes {
		v := c.literal(n)
		if v == nil {
			return nil
		}
		items = append(items, v)
	}
	return slices.Clip(items)
}

// expr compiles an expression. One that is left out is None.
func (c *compiler) expr(n syntax.Expr) expression {
	if v := c.literal(n); v != nil {
		return constant(v)
	}
	switch n := n.(type) {
	case *syntax.Name:
		return c.load(n)
	case *syntax.FString:
		return c.fString(n)
	case *syntax.Field:
		return c.field(n)
	case *syntax.Display:
		return c.display(n)
	case *syntax.Comprehension:
		return c.comprehension(n)
	case *syntax.Unary:
		return c.withFormula(n, c.unary(n))
	case *syntax.Binary:
		return c.withFormula(n, c.binary(n))
	case *syntax.Compare:
		return c.compare(n)
	case *syntax.Conditional:
		return c.conditional(n)
	case *syntax.Walrus:
		store := c.store(n.Target)
		return c.apply(n, n.X, func(f *frame, v Value) (Value, error) { return v, store(f, v) })
	case *syntax.Yield:
		return c.yield(n)
	case *syntax.Attribute:
		return c.getAttribute(n)
	case *syntax.Subscript:
		return c.subscript(n)
	case *syntax.Slice:
		return c.slice(n)
	case *syntax.Call:
		return c.withFormula(n, c.call(n))
	case *syntax.Function:
		return c.function(n)
	case *syntax.Class:
		return c.class(n)
	case *syntax.Starred:
		c.fail(n, syntaxError, "can't use starred expression here")
		return nil
	}
	panic(fmt.Sprintf("%T is not an expression", n))
}

// apply compiles an operation, at the place of n, on one operand.
func (c *compiler) apply(n syntax.Node, operand syntax.Expr, operation func(*frame, Value) (Value, error)) expression {
	x, at := c.expr(operand), c.site(n)
	return func(f *frame) (Value, error) {
		v, err := x(f)
		if err != nil {
			return nil, err
		}
		f.at = at
		return operation(f, v)
	}
}

// An operand is an expression that, if it is a constant or a variable, can be read without a call.
type operand struct {
	slot     int    // of a local variable, or -1
	fixed    *Value // a constant, a global variable, or nothing
	evaluate expression
}

func (c *compiler) operand(n syntax.Expr) operand {
	x := operand{slot: c.localSlot(n), fixed: new(c.literal(n)), evaluate: c.expr(n)}
	if name, ok := n.(*syntax.Name); ok && c.variables[name].owner == nil {
		x.fixed = &c.global(name.Name).value
	}
	return x
}

// peek returns the operand's value, or nil if it has to be evaluated.
func (x *operand) peek(f *frame) Value {
	variable := x.fixed
	if x.slot >= 0 {
		variable = &f.locals[x.slot]
	}
	// This is hold, with no copy through memory.
	if b := (*box)(unsafe.Pointer(variable)); b.methods == countedMethods {
		(*Count)(b.data).Holds++
	}
	return *variable
}

func (x *operand) value(f *frame) (Value, error) {
	if v := x.peek(f); v != nil {
		return v, nil
	}
	return x.evaluate(f)
}

// both evaluates two operands in order.
func both(f *frame, x, y *operand) (a, b Value, err error) {
	if a = x.peek(f); a == nil {
		if a, err = x.evaluate(f); err != nil {
			return nil, nil, err
		}
	}
	if b = y.peek(f); b == nil {
		b, err = y.evaluate(f)
	}
	return a, b, err
}

func (c *compiler) conditional(n *syntax.Conditional) expression {
	test, then, otherwise := c.condition(n.Test), c.expr(n.Then), c.expr(n.Else)
	return func(f *frame) (Value, error) {
		switch ok, err := test(f); {
		case err != nil:
			return nil, err
		case ok:
			return then(f)
		}
		return otherwise(f)
	}
}

// listItem is the quick way to container[key]. It returns nil unless that is plainly a list's item.
func listItem(container, key Value) *Value {
	if l, ok := container.(*List); ok {
		return itemAt(l.Items, key)
	}
	return nil
}

// itemAt returns nil unless key is plainly the place of an item.
func itemAt(items []Value, key Value) *Value {
	i, ok := key.(Int)
	if i < 0 {
		i += Int(len(items))
	}
	if ok && uint(i) < uint(len(items)) {
		return &items[i]
	}
	return nil
}

func (c *compiler) slice(n *syntax.Slice) expression {
	start, stop, step := c.operand(n.Parts[0]), c.operand(n.Parts[1]), c.expr(n.Parts[2])
	return func(f *frame) (_ Value, err error) {
		var s Slice
		if s.Start, s.Stop, err = both(f, &start, &stop); err == nil {
			s.Step, err = step(f)
		}
		return orError(s, err)
	}
}

func (c *compiler) fString(n *syntax.FString) expression {
	if len(n.Parts) == 1 {
		return c.expr(n.Parts[0])
	}
	parts := c.items(n.Parts)
	return func(f *frame) (Value, error) {
		texts, err := parts.appendTo(f, make([]Value, 0, 8))
		if err != nil {
			return nil, err
		}
		return joinTexts("", texts)
	}
}

func (c *compiler) field(n *syntax.Field) expression {
	x, spec, at := c.operand(n.X), c.operand(&syntax.String{}), c.site(n)
	if n.Spec != nil {
		spec = c.operand(n.Spec)
	}
	return func(f *frame) (Value, error) {
		v, s, err := both(f, &x, &spec)
		if err != nil {
			return nil, err
		}
		f.at = at
		return strResult(f.th.formatField(v, n.Conversion, string(s.(Str))))
	}
}
