package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func binaryOp(symbol string) Op { return Op(slices.Index(opNames[:], symbol)) }

func (c *compiler) unary(n *syntax.Unary) expression {
	if n.Op == "not" {
		test := c.condition(n)
		return func(f *frame) (Value, error) { return boolResult(test(f)) }
	}
	op := Neg + Op(slices.Index(opNames[Neg:], n.Op))
	return c.apply(n, n.X, func(f *frame, x Value) (Value, error) { return f.th.Unary(op, x) })
}

func (c *compiler) binary(n *syntax.Binary) expression {
	if n.Op == "and" || n.Op == "or" {
		y, decisive := c.expr(n.Y), n.Op == "or"
		return c.apply(n, n.X, func(f *frame, x Value) (Value, error) {
			if truth, err := f.th.Truth(x); truth == decisive || err != nil {
				return x, err
			}
			return y(f)
		})
	}
	x, y, op, at := c.expr(n.X), c.expr(n.Y), binaryOp(n.Op), c.site(n)
	return func(f *frame) (Value, error) {
		a, err := x(f)
		if err != nil {
			return nil, err
		}
		b, err := y(f)
		if err != nil {
			return nil, err
		}
		if v := quickArithmetic(op, a, b); v != nil {
			return v, nil
		}
		f.at = at
		return f.th.Binary(op, a, b)
	}
}

// A comparison is one link of a chain.
type comparison func(th *Thread, x, y Value) (Value, error)

func comparisonOf(symbol string) comparison {
	switch symbol {
	case "is", "is not":
		want := symbol == "is"
		return func(_ *Thread, x, y Value) (Value, error) { return Bool(Same(x, y) == want), nil }
	case "in", "not in":
		want := symbol == "in"
		return func(th *Thread, x, y Value) (Value, error) {
			found, err := th.Contains(y, x)
			return boolResult(found == want, err)
		}
	}
	op := binaryOp(symbol)
	return func(th *Thread, x, y Value) (Value, error) {
		if result, ok := quickCompare(op, x, y); ok {
			return Bool(result), nil
		}
		return th.Binary(op, x, y)
	}
}

func (c *compiler) compare(n *syntax.Compare) expression {
	type link struct {
		operand expression
		compare comparison
		at      *site
	}
	first, links := c.expr(n.First), make([]link, len(n.Links))
	for i, l := range n.Links {
		links[i] = link{c.expr(l.Y), comparisonOf(l.Op), c.site(l)}
	}
	return func(f *frame) (Value, error) {
		x, err := first(f)
		if err != nil {
			return nil, err
		}
		for i := 0; ; i++ {
			l := &links[i]
			y, err := l.operand(f)
			if err != nil {
				return nil, err
			}
			f.at = l.at
			result, err := l.compare(f.th, x, y)
			if err != nil || i == len(links)-1 {
				return result, err
			}
			if holds, err := f.th.Truth(result); !holds || err != nil {
				return result, err
			}
			x = y
		}
	}
}

// condition compiles an expression whose truth alone matters.
func (c *compiler) condition(n syntax.Expr) condition {
	if not, ok := n.(*syntax.Unary); ok && not.Op == "not" {
		test := c.condition(not.X)
		return func(f *frame) (bool, error) {
			holds, err := test(f)
			return !holds, err
		}
	}
	if b, ok := n.(*syntax.Binary); ok && (b.Op == "and" || b.Op == "or") {
		x, y, decisive := c.condition(b.X), c.condition(b.Y), b.Op == "or"
		return func(f *frame) (bool, error) {
			if holds, err := x(f); holds == decisive || err != nil {
				return holds, err
			}
			return y(f)
		}
	}
	if chain, ok := n.(*syntax.Compare); ok && len(chain.Links) == 1 && binaryOp(chain.Links[0].Op).IsComparison() {
		return c.ordering(chain.First, chain.Links[0])
	}
	x, at := c.expr(n), c.site(n)
	return func(f *frame) (bool, error) {
		v, err := x(f)
		if holds, ok := v.(Bool); ok || err != nil {
			return bool(holds), err
		}
		f.at = at
		return f.th.Truth(v)
	}
}

// ordering is the quick form of the commonest condition, such as i < n.
func (c *compiler) ordering(first syntax.Expr, link syntax.Link) condition {
	x, y, op, at := c.expr(first), c.expr(link.Y), binaryOp(link.Op), c.site(link)
	return func(f *frame) (bool, error) {
		a, b, err := both(f, x, y)
		if err != nil {
			return false, err
		}
		f.at = at
		return f.th.Compare(op, a, b)
	}
}
