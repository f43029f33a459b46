package numpy

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

func init() {
	const (
		options = "err_msg?, verbose?"
		strict  = options + ", *, strict?)"
	)
	arrayEqual := fn("assert_array_equal(actual, desired, "+strict, func(c *call) python.Value {
		return c.assertArrays("Arrays are not equal", c.array("actual"), c.array("desired"), expr.Array.Same)
	})
	for _, r := range []*row{
		arrayEqual,
		fn("assert_equal(actual, desired, "+strict, func(c *call) python.Value {
			return c.assertEqual(arrayEqual.builtin(), c.need("actual"), c.need("desired"))
		}),
		fn("assert_allclose(actual, desired, rtol?, atol?, equal_nan?, "+strict, func(c *call) python.Value {
			rtol, atol, nanEqual := c.floatOr("rtol", 1e-7), c.floatOr("atol", 0), c.flagOr("equal_nan", true)
			return c.assertArrays("Not equal to tolerance", c.array("actual"), c.array("desired"), func(x, y expr.Array) expr.Array {
				return x.IsClose(y, rtol, atol, nanEqual)
			})
		}),
		fn("assert_array_less(x, y, "+strict, func(c *call) python.Value {
			return c.assertArrays("Arrays are not strictly ordered", c.array("x"), c.array("y"), func(x, y expr.Array) expr.Array {
				return x.Lt(y).Or(x.Ne(x).And(y.Ne(y)))
			})
		}),
		fn("assert_array_almost_equal(actual, desired, decimal?, "+options+")", func(c *call) python.Value { return c.assertAlmostEqual(6) }),
		fn("assert_almost_equal(actual, desired, decimal?, "+options+")", func(c *call) python.Value { return c.assertAlmostEqual(7) }),
	} {
		asserts.add(r.differs("The message is shorter."))
	}
}

// assertArrays fails unless the shapes are the same, or one has no axes, and a comparison holds everywhere.
func (c *call) assertArrays(complaint string, x, y expr.Array, compare func(x, y expr.Array) expr.Array) python.Value {
	note, strict := c.assertionNote(), c.flag("strict")
	left, right := c.shapeOf(x), c.shapeOf(y)
	if !slices.Equal(left, right) && (strict || len(left) > 0 && len(right) > 0) {
		fail(python.AssertionError, "%s: shapes %s, %s mismatch%s", complaint, must(c.th.Repr(intTuple(left))), must(c.th.Repr(intTuple(right))), note)
	}
	if strict && c.dtypeOf(x) != c.dtypeOf(y) {
		fail(python.AssertionError, "%s: dtypes %v, %v mismatch%s", complaint, c.dtypeOf(x), c.dtypeOf(y), note)
	}
	holds := compare(x, y)
	if wrong := c.numberOf(holds.Not().Sum()); wrong != python.Int(0) {
		fail(python.AssertionError, "%s: mismatched elements: %d / %d%s", complaint, wrong, must(c.shaped(holds).Size()), note)
	}
	return python.None
}

// assertionNote is what the script adds to the message. That never lists the values, so verbose changes nothing.
func (c *call) assertionNote() string {
	if c.flag("verbose"); !c.flag("err_msg") {
		return ""
	}
	return ". " + must(c.th.Str(c.arg("err_msg")))
}

func (c *call) assertAlmostEqual(decimals int) python.Value {
	limit := expr.Float(1.5 * math.Pow(10, -c.floatOr("decimal", float64(decimals))))
	return c.assertArrays("Arrays are not almost equal", c.array("actual"), c.array("desired"), func(x, y expr.Array) expr.Array {
		return x.Same(y).Or(x.Sub(y.Mul(expr.Float(1))).Abs().Lt(limit))
	})
}

// assertEqual compares dicts, lists and tuples item by item.
func (c *call) assertEqual(arrayEqual, actual, desired python.Value) python.Value {
	note, strict := c.assertionNote(), c.flag("strict")
	require := func(holds bool) {
		if !holds {
			fail(python.AssertionError, "Items are not equal: %s and %s%s", must(c.th.Repr(actual)), must(c.th.Repr(desired)), note)
		}
	}
	inner := func(x, y python.Value) {
		check(c.th.Nested(func() error {
			c.assertEqual(arrayEqual, x, y)
			return nil
		}))
	}
	either := func(class *python.Type) bool { return actual.Type().Is(class) || desired.Type().Is(class) }
	switch got, want := python.AsDict(actual), python.AsDict(desired); {
	case want != nil:
		require(got != nil && must(got.Len(c.th)) == must(want.Len(c.th)))
		for key, y := range want.All() {
			x := must(got.Get(c.th, key))
			require(x != nil)
			inner(x, y)
		}
	case isListOrTuple(actual) && isListOrTuple(desired):
		xs, ys := c.items(actual), c.items(desired)
		require(len(xs) == len(ys))
		for i := range xs {
			inner(xs[i], ys[i])
		}
	case either(arrayType):
		keywords := []python.Keyword{{Name: "err_msg", Value: python.Str(note[min(len(note), 2):])}, {Name: "strict", Value: python.Bool(strict)}}
		must(c.th.CallWith(arrayEqual, python.Args{Positional: []python.Value{actual, desired}, Keywords: keywords}))
	default:
		require(!isListOrTuple(actual) && !isListOrTuple(desired) && c.sameScalars(actual, desired))
	}
	return nil
}

func isListOrTuple(v python.Value) bool {
	return v.Type().Is(python.ListType) || v.Type().Is(python.TupleType)
}

// sameScalars is ==, except that NaN equals NaN, and zeros of opposite signs differ.
func (c *call) sameScalars(actual, desired python.Value) bool {
	equal := must(c.th.Compare(python.Eq, actual, desired))
	if !equal && (must(c.th.Compare(python.Eq, actual, actual)) || must(c.th.Compare(python.Eq, desired, desired))) {
		return false
	}
	if actual.Type().Is(python.ComplexType) && desired.Type().Is(python.ComplexType) {
		return !slices.ContainsFunc([]string{"real", "imag"}, func(part string) bool {
			return !c.sameScalars(must(c.th.Attr(actual, part)), must(c.th.Attr(desired, part)))
		})
	}
	x, xErr := c.th.Float(actual)
	y, yErr := c.th.Float(desired)
	return !equal || xErr != nil || yErr != nil || math.Signbit(x) == math.Signbit(y)
}
