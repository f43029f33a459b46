package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	numpy.add(
		fn("poly1d(c_or_r)", newPolynomial).
			differs("The result can be called, and has `coeffs`. It has no arithmetic, and cannot be printed."),
		lazy("polyder(p, m?)", func(c *call) expr.Array { return c.array("p").PolyDer(c.intOr("m", 1)) }),
	)
}

// A polynomial is np.poly1d, as far as a fitted curve needs it.
type polynomial struct{ coefficients *array }

// newPolynomial drops the leading zeros, but keeps one coefficient.
func newPolynomial(c *call) python.Value {
	all := c.withRank(c.held("c_or_r"), oneAxis)
	x := c.expression(all)
	if c.rankOf(x) > 1 {
		fail(python.ValueError, "Polynomial must be 1d only.")
	}
	first, end := c.nonzeroSpan(x)
	if end == 0 {
		return &polynomial{c.newArray(expr.Full(expr.Int(0), 1).AsType(c.dtypeOf(x)))}
	}
	return &polynomial{c.asArray(must(c.th.GetItem(all, slice(python.Int(first), python.None, python.None))))}
}

var polynomialType = class("poly1d")

func (*polynomial) Type() *python.Type { return polynomialType }

func (p *polynomial) Call(th *python.Thread, args python.Args) (python.Value, error) {
	return lazy("poly1d(val)", func(c *call) expr.Array { return p.coefficients.expression().PolyVal(c.array("val")) }).builtin().Call(th, args)
}

func (p *polynomial) Attr(_ *python.Thread, name string) (python.Value, error) {
	if slices.Contains(p.AttrNames(), name) {
		return p.coefficients, nil
	}
	return nil, python.Refusef("poly1d has no '%s' in troupe; use its coeffs with np.polyval or np.polyder", name)
}

func (*polynomial) AttrNames() []string { return []string{"c", "coef", "coefficients", "coeffs"} }

func (*polynomial) Repr(*python.Thread) (string, error) {
	return "", python.Refusef("troupe cannot print a poly1d; print its coeffs")
}
