package python

import (
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func constant(v Value) expression { return func(*frame) (Value, error) { return v, nil } }

// literal returns the value of a literal, and otherwise nil.
func literal(n syntax.Expr) Value {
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
		return Str(n.Value)
	case *syntax.Unary:
		switch n.X.(type) {
		case *syntax.Int, *syntax.Float:
			if n.Op == "-" {
				return unaryArithmetic(Neg, literal(n.X))
			}
		}
	}
	return nil
}

// expr compiles an expression. One that is left out is None.
func (c *compiler) expr(n syntax.Expr) expression {
	if v := literal(n); v != nil {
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
		return c.unary(n)
	case *syntax.Binary:
		return c.binary(n)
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
		if v := c.static(n); v != nil {
			return c.apply(n, n.X, func(*frame, Value) (Value, error) { return v, nil })
		}
		return c.apply(n, n.X, func(f *frame, x Value) (Value, error) { return f.th.Attr(x, n.Name) })
	case *syntax.Subscript:
		return c.subscript(n)
	case *syntax.Slice:
		return c.slice(n)
	case *syntax.Call:
		return c.call(n)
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

// both evaluates two expressions in order.
func both(f *frame, x, y expression) (a, b Value, err error) {
	if a, err = x(f); err == nil {
		b, err = y(f)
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

func (c *compiler) subscript(n *syntax.Subscript) expression {
	x, key, at := c.expr(n.X), c.expr(n.Key), c.site(n)
	return func(f *frame) (Value, error) {
		container, k, err := both(f, x, key)
		if err != nil {
			return nil, err
		}
		if item := listItem(container, k); item != nil {
			return *item, nil
		}
		f.at = at
		return f.th.GetItem(container, k)
	}
}

// listItem is the quick way to container[key]. It returns nil unless that is plainly a list's item.
func listItem(container, key Value) *Value {
	if l, ok := container.(*List); ok {
		if i, ok := key.(Int); ok && uint(i) < uint(len(l.Items)) {
			return &l.Items[i]
		}
	}
	return nil
}

func (c *compiler) slice(n *syntax.Slice) expression {
	start, stop, step := c.expr(n.Parts[0]), c.expr(n.Parts[1]), c.expr(n.Parts[2])
	return func(f *frame) (_ Value, err error) {
		var s Slice
		if s.Start, s.Stop, err = both(f, start, stop); err == nil {
			s.Step, err = step(f)
		}
		return orError(s, err)
	}
}

func (c *compiler) fString(n *syntax.FString) expression {
	parts := c.items(n.Parts)
	return func(f *frame) (Value, error) {
		texts, err := parts.appendTo(f, nil)
		if err != nil {
			return nil, err
		}
		var b strings.Builder
		for _, text := range texts {
			if err := checkText(b.Len() + len(text.(Str))); err != nil {
				return nil, err
			}
			b.WriteString(string(text.(Str)))
		}
		return Str(b.String()), nil
	}
}

func (c *compiler) field(n *syntax.Field) expression {
	x, spec, at := c.expr(n.X), constant(Str("")), c.site(n)
	if n.Spec != nil {
		spec = c.fString(n.Spec)
	}
	return func(f *frame) (Value, error) {
		v, s, err := both(f, x, spec)
		if err != nil {
			return nil, err
		}
		f.at = at
		return strResult(f.th.formatField(v, n.Conversion, string(s.(Str))))
	}
}
