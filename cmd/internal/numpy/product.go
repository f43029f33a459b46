package numpy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	numpy.add(
		lazy("dot(a, b, out?)", func(c *call) expr.Array { return c.product(c.array("a").Dot(c.array("b"))) }).method(),
		lazy("matmul(x1, x2, /, out?, *, dtype?)", func(c *call) expr.Array {
			return c.product(c.cast(c.array("x1")).MatMul(c.cast(c.array("x2"))))
		}),
		lazy("outer(a, b, out?)", func(c *call) expr.Array { return c.product(c.array("a").Outer(c.array("b"))) }),
		lazy("vdot(a, b, /)", func(c *call) expr.Array { return c.array("a").Ravel().Conj().Dot(c.array("b").Ravel()) }),
		lazy("inner(a, b, /)", func(c *call) expr.Array { return c.array("a").Inner(c.array("b")) }),
		lazy("vecdot(x1, x2, /, *, axis?)", vecDot),
		lazy("cross(a, b, *, axis?)", func(c *call) expr.Array { return c.array("a").Cross(c.array("b"), c.intOr("axis", -1)) }),
		lazy("kron(a, b)", func(c *call) expr.Array { return c.array("a").Kron(c.array("b")) }),
		creating("tensordot(a, b, axes?)", tensorDot),
		fn("einsum(subscripts, *operands, out?, dtype?, optimize?)", einsum).
			differs("It takes subscripts as a string, and always chooses its own order of products."),
	)
}

func tensorDot(c *call) expr.Array {
	a, b := c.array("a"), c.array("b")
	if axes := c.arg("axes"); isSequence(axes) {
		pair := c.items(axes)
		if len(pair) != 2 {
			fail(python.ValueError, "axes must be a number, or a pair with the axes of a and those of b")
		}
		return a.TensorDot(b, c.indices(pair[0]), c.indices(pair[1]))
	}
	var last, first []int
	count := min(c.intOr("axes", 2), maxRank+1)
	for axis := range count {
		last, first = append(last, axis-count), append(first, axis)
	}
	return a.TensorDot(b, last, first)
}

func einsum(c *call) python.Value {
	subscripts, ok := c.need("subscripts").(python.Str)
	if !ok {
		refuse("einsum() takes its subscripts as a string, such as \"ij,jk->ik\"")
	}
	c.raw("optimize")
	// Where it only rearranges one operand, NumPy gives a view.
	if only := c.items(c.need("operands")); len(only) == 1 && !sums(string(subscripts)) && !c.has("out") {
		c.raw("dtype")
		return c.wrap(c.ndarray(c.asArray(only[0])).nd.Through(func(x expr.Array) expr.Array { return expr.Einsum(string(subscripts), x) })).asScalar()
	}
	return c.result(expr.Einsum(string(subscripts), mapped(c.arrays("operands"), c.cast)...))
}

// sums reports whether the subscripts of one operand leave out a letter.
func sums(subscripts string) bool {
	from, to, explicit := strings.Cut(subscripts, "->")
	return slices.ContainsFunc([]rune(from), func(letter rune) bool {
		if explicit {
			return unicode.IsLetter(letter) && !strings.ContainsRune(to, letter)
		}
		return unicode.IsLetter(letter) && strings.Count(from, string(letter)) > 1
	})
}
