package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// formula returns nil unless n has the form of one.
func (c *compiler) formula(n syntax.Expr) *formula {
	known, ok := c.formulas[n]
	if !ok {
		known = c.newFormula(n)
		c.formulas[n] = known
	}
	return known
}

func (c *compiler) newFormula(n syntax.Expr) *formula {
	if v := c.literal(n); v != nil {
		return &formula{form: fixedForm, fixed: &v}
	}
	switch n := n.(type) {
	case *syntax.Name:
		switch v := c.variables[n]; {
		case v.owner == nil:
			return &formula{form: fixedForm, fixed: &c.global(n.Name).value, builtin: builtins[n.Name]}
		case v.shared:
			return &formula{form: sharedForm, slot: v.slot}
		default:
			return &formula{form: localForm, slot: v.slot}
		}
	case *syntax.Attribute:
		if member := c.static(n); member != nil {
			return c.compose(formula{form: memberForm, builtin: member}, n.X)
		}
		return c.compose(formula{form: attributeForm, attribute: c.attribute(n)}, n.X)
	case *syntax.Subscript:
		return c.compose(formula{form: itemForm}, n.X, n.Key)
	case *syntax.Binary:
		if op := binaryOp(n.Op); op < DivMod && op != MatMul {
			return c.compose(formula{form: binaryForm, op: op}, n.X, n.Y)
		}
	case *syntax.Unary:
		if n.Op == "-" {
			return c.compose(formula{form: negativeForm}, n.X)
		}
	case *syntax.Call:
		if len(n.Args) > 0 && c.mayHaveBareForm(n.Func) {
			return c.compose(formula{form: callForm}, slices.Concat([]syntax.Expr{n.Func}, n.Args)...)
		}
	}
	return nil
}

func (c *compiler) mayHaveBareForm(callee syntax.Expr) bool {
	if name, ok := callee.(*syntax.Name); ok && slices.Contains([]string{"abs", "float", "int", "len", "max", "min"}, name.Name) {
		return true
	}
	fn, ok := c.static(callee).(*Builtin)
	return ok && fn.bare != nil
}

// compose gives a formula its operands, if each is a formula.
func (c *compiler) compose(n formula, operands ...syntax.Expr) *formula {
	parts := make([]*formula, len(operands))
	for i, operand := range operands {
		if parts[i] = c.formula(operand); parts[i] == nil {
			return nil
		}
		n.operations += parts[i].operations
	}
	n.x, n.args = parts[0], parts[1:]
	if n.operations++; len(n.args) > 0 {
		n.y = n.args[0]
	}
	return &n
}

// patience is what is left of a formula's right to give up. Most that do so always will, as on arrays.
type patience int

const fullPatience patience = 8

// withFormula returns an expression that tries n's formula, if that can save anything, before the usual way.
func (c *compiler) withFormula(n syntax.Expr, usual expression) expression {
	quick, left := c.formula(n), fullPatience
	if quick == nil || quick.form == binaryForm && quick.operations == 1 {
		return usual
	}
	return func(f *frame) (Value, error) {
		if left > 0 {
			switch x := quick.number(f); x.kind {
			case bareFloat:
				left = fullPatience
				return f.th.NewFloat(x.float), nil
			case bareInt:
				left = fullPatience
				return f.th.NewInt(x.int), nil
			default:
				left--
			}
		}
		return usual(f)
	}
}

// withFormulas is withFormula for a chain of comparisons.
func (c *compiler) withFormulas(n *syntax.Compare, usual condition) condition {
	operands, ops := []syntax.Expr{n.First}, make([]Op, len(n.Links))
	for i, link := range n.Links {
		if operands, ops[i] = append(operands, link.Y), binaryOp(link.Op); !ops[i].IsComparison() {
			return usual
		}
	}
	chain, left := c.compose(formula{}, operands...), fullPatience
	if chain == nil || chain.operations == 1 && len(ops) == 1 {
		return usual
	}
	return func(f *frame) (bool, error) {
		if left > 0 {
			x, holds, ok := chain.x.number(f), true, true
			for i := 0; i < len(ops) && holds && ok; i++ {
				y := chain.args[i].number(f)
				holds, ok = x.compare(ops[i], y)
				x = y
			}
			if left--; ok {
				left = fullPatience
				return holds, nil
			}
		}
		return usual(f)
	}
}
