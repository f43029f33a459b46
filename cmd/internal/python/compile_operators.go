package python

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func binaryOp(symbol string) Op { return Op(slices.Index(opNames[:], symbol)) }

func (c *compiler) unary(n *syntax.Unary) expression {
	if n.Op == "not" {
		test := c.condition(n)
		return func(f *frame) (Value, error) { return boolResult(test(f)) }
	}
	op := Neg + Op(slices.Index(opNames[Neg:], n.Op))
	return c.apply(n, n.X, func(f *frame, x Value) (Value, error) { return f.th.operateOn(op, x) })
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
	x, y, op, at := c.operand(n.X), c.operand(n.Y), binaryOp(n.Op), c.site(n)
	return func(f *frame) (_ Value, err error) {
		a := x.peek(f) // as both does, which is too long to be inlined
		if a == nil {
			if a, err = x.evaluate(f); err != nil {
				return nil, err
			}
		}
		b := y.peek(f)
		if b == nil {
			if b, err = y.evaluate(f); err != nil {
				return nil, err
			}
		}
		if v := f.th.quickArithmetic(op, a, b); v != nil {
			return v, nil
		}
		f.at = at
		return f.th.operate(op, a, b)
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
		return th.operate(op, x, y)
	}
}

func (c *compiler) compare(n *syntax.Compare) expression {
	type link struct {
		operand operand
		compare comparison
		at      *site
	}
	first, links := c.expr(n.First), make([]link, len(n.Links))
	for i, l := range n.Links {
		links[i] = link{c.comparand(l), comparisonOf(l.Op), c.site(l)}
	}
	return func(f *frame) (Value, error) {
		x, err := first(f)
		if err != nil {
			return nil, err
		}
		for i := 0; ; i++ {
			l := &links[i]
			y, err := l.operand.evaluate(f)
			if err != nil {
				return nil, err
			}
			if f.at = l.at; i < len(links)-1 {
				hold(y) // for the next link
			}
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
	if chain, ok := n.(*syntax.Compare); ok && len(chain.Links) == 1 {
		return c.withFormulas(chain, c.test(chain.First, chain.Links[0]))
	}
	if chain, ok := n.(*syntax.Compare); ok {
		return c.withFormulas(chain, c.truth(n))
	}
	return c.truth(n)
}

func (c *compiler) truth(n syntax.Expr) condition {
	x, at := c.expr(n), c.site(n)
	return func(f *frame) (bool, error) {
		v, err := x(f)
		if holds, ok := v.(Bool); ok || err != nil {
			return bool(holds), err
		}
		f.at = at
		return f.th.truthOf(v)
	}
}

// comparand compiles the right side of a comparison. A list of constants after "in" is made once.
func (c *compiler) comparand(link syntax.Link) operand {
	if list, ok := link.Y.(*syntax.Display); ok && list.Kind == syntax.List && strings.HasSuffix(link.Op, "in") {
		return c.operand(&syntax.Display{Pos: list.Pos, Kind: syntax.Tuple, Items: list.Items})
	}
	return c.operand(link.Y)
}

// test is the quick form of the commonest condition, a single comparison.
func (c *compiler) test(first syntax.Expr, link syntax.Link) condition {
	x, y, op, at := c.operand(first), c.comparand(link), binaryOp(link.Op), c.site(link)
	identity, want := strings.HasPrefix(link.Op, "is"), !strings.Contains(link.Op, "not")
	return func(f *frame) (bool, error) {
		a, b, err := both(f, &x, &y)
		if err != nil {
			return false, err
		}
		if op.IsComparison() {
			if holds, ok := quickCompare(op, a, b); ok {
				return holds, nil
			}
			if f.at = at; !isCounted(a) && !isCounted(b) {
				return f.th.Compare(op, a, b)
			}
			v, err := f.th.operate(op, a, b)
			if err != nil {
				return false, err
			}
			return f.th.truthOf(v)
		}
		if identity {
			same := Same(a, b)
			release(a)
			return same == want, nil
		}
		f.at = at
		found, err := f.th.Contains(b, a)
		return found == want, err
	}
}
