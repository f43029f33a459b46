package numpy

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

var (
	ufuncType    = class("ufunc")
	ufuncMethods = &table{name: "numpy.ufunc"}

	// specialFunctions are the ufuncs that belong to scipy.special.
	specialFunctions = strings.Fields("erf erfc gammaln expit logit gamma erfinv ndtri gammaincc betainc betaincinv")

	ufuncAliases = map[string][]string{
		"absolute": {"abs"}, "divide": {"true_divide"}, "remainder": {"mod"}, "power": {"pow"}, "conjugate": {"conj"},
		"invert": {"bitwise_not", "bitwise_invert"}, "deg2rad": {"radians"}, "rad2deg": {"degrees"},
		"left_shift": {"bitwise_left_shift"}, "right_shift": {"bitwise_right_shift"},
		"arcsin": {"asin"}, "arccos": {"acos"}, "arctan": {"atan"}, "arctan2": {"atan2"},
		"arcsinh": {"asinh"}, "arccosh": {"acosh"}, "arctanh": {"atanh"},
	}

	// folds has the reduction and the scan that repeat a ufunc, where there are any.
	folds = map[string]struct{ reduction, scan string }{
		"add": {"sum", "cumsum"}, "multiply": {"prod", "cumprod"}, "maximum": {"max", "cummax"}, "minimum": {"min", "cummin"},
		"fmax": {"nanmax", "cumfmax"}, "fmin": {"nanmin", "cumfmin"}, "logical_or": {"any", ""}, "logical_and": {"all", ""},
	}
)

func init() {
	arities := expr.Ufuncs()
	for _, name := range slices.Sorted(maps.Keys(arities)) {
		module := numpy
		if slices.Contains(specialFunctions, name) {
			module = special
		}
		module.add(elementwise(name, arities[name]))
	}
	ufuncMethods.add(
		lazy("reduce(ufunc, /, array, axis?, dtype?, out?, keepdims?, initial?, where?)", func(c *call) expr.Array {
			opts := c.reduceOptions()
			if c.raw("axis") == nil {
				opts.Axes = []int{0}
			}
			return c.reduce(c.fold(folds[c.ufuncName()].reduction), c.array("array"), opts)
		}).differs("It is for `add`, `multiply`, `maximum`, `minimum`, `fmax`, `fmin`, `logical_and` and `logical_or`."),
		lazy("accumulate(ufunc, /, array, axis?, dtype?, out?)", func(c *call) expr.Array {
			return c.array("array").Scan(c.fold(folds[c.ufuncName()].scan), c.intOr("axis", 0), c.dtypeOr(0))
		}).differs("It is for `add`, `multiply`, `maximum`, `minimum`, `fmax` and `fmin`."),
		lazy("outer(ufunc, A, B, /, *, out?)", func(c *call) expr.Array {
			a, b := c.array("A"), c.array("B")
			return expr.Apply(c.ufuncName(), a.Reshape(append(c.shapeOf(a), slices.Repeat([]int{1}, c.rankOf(b))...)...), b)
		}),
		fn("at(ufunc, a, indices, b, /)", at).differs("Where the array is too large for memory it is for `add`, `subtract`, `multiply`, `maximum`, `minimum`, `fmax` and `fmin`, in the array's own dtype."),
	)
}

func at(c *call) python.Value {
	a, f, operand := c.target("a"), c.functionOf(c.need("ufunc").(*ufunc).row), c.need("b")
	a.checkWritable()
	items, basic := c.subscript(c.need("indices"))
	var b ndarray.Value
	if !c.Session.operand(operand, false, &b) {
		b = c.asArray(operand).value()
	}
	converted, _, ok := appendItems(nil, python.Subscripts(items))
	// Tiles merge the updates first, which gives another answer where each is rounded to the array's dtype.
	if to := c.dtypeOf(expr.Apply(c.ufuncName(), expr.Zeros(a.dtype), c.weakType(operand))); !basic && to.Kind() != a.dtype.Kind() && !c.isRehearsal() {
		for _, item := range append(converted, ndarray.Item{Array: a.nd}, ndarray.Item{Array: b.Array}) {
			if item.Array != nil {
				item.Array.Reside()
			}
		}
	}
	if basic || !ok || !f.At(a.nd, converted, b) {
		c.store(a, a.snapshot().Update(c.ufuncName(), c.weak(operand), c.toIndex(items)...))
	}
	return nil
}

// weakType is a number that promotes as v does.
func (c *call) weakType(v python.Value) expr.Array {
	if isNumber(v) {
		return c.weak(v)
	}
	return expr.Zeros(c.asArray(v).dtype)
}

// elementwise is the row of a ufunc.
func elementwise(name string, arity int) *row {
	operands := []string{"x1", "x2", "x3"}[:arity]
	if arity == 1 {
		operands = []string{"x"}
	}
	r := fn(name+"("+strings.Join(operands, ", ")+", /, out?, *, where?, dtype?, casting?)", func(c *call) python.Value {
		args := mapped(operands, c.operand)
		if to := c.dtypeOr(0); to != 0 {
			args = mapped(args, func(x expr.Array) expr.Array { return c.castInput(x, to) })
		}
		x := expr.Apply(name, args...)
		out, hasOut := c.arg("out").(*array)
		if hasOut && c.casting("same_kind") == "unsafe" {
			x = x.AsType(out.dtype)
		}
		if c.has("where") {
			old := x.FullLike(expr.Int(0))
			if hasOut {
				old, x = out.expression(), x.Into(blank(out))
			}
			x = expr.Where(c.array("where"), x, old)
		}
		if c.has("out") {
			return c.into(c.arg("out"), x)
		}
		return c.result(x)
	})
	r.isUfunc, r.arity, r.borrows = true, arity, true
	return r.alias(ufuncAliases[name]...)
}

// castInput converts an operand of a ufunc that was given a dtype.
func (c *call) castInput(x expr.Array, to tiles.DType) expr.Array {
	if from := must(expr.ResultType(expr.Zeros(to), c.shaped(x))); from != to && !canCast(c.dtypeOf(x), to, c.casting("same_kind")) {
		fail(python.TypeError, "Cannot cast ufunc '%s' input from dtype('%v') to dtype('%v')", c.row.name(), c.dtypeOf(x), to)
	}
	return x.AsType(to)
}

// target is an argument that the function changes.
func (c *call) target(name string) *array {
	a, ok := c.need(name).(*array)
	if !ok && c.need(name).Type().Is(arrayType) {
		refuse("%s() cannot change an array of strings; make a new one by indexing", c.row.name())
	}
	if !ok || a.scalar {
		fail(python.TypeError, "%s() argument '%s' must be a numpy.ndarray, not %s", c.row.name(), name, c.need(name).Type().Name)
	}
	return a
}

func (c *call) ufuncName() string { return c.need("ufunc").(*ufunc).name }

func (c *call) fold(name string) string {
	if name == "" {
		refuse("troupe has no %s.%s; write it with sum, prod, max, min, any, all or a loop", c.ufuncName(), c.row.name())
	}
	return name
}

// A ufunc is an elementwise function, with methods such as reduce.
type ufunc struct {
	name string
	row  *row
	call *python.Builtin
}

func (*ufunc) Type() *python.Type { return ufuncType }

func (u *ufunc) Signature() string { return u.call.Signature() }

func (u *ufunc) Repr(*python.Thread) (string, error) { return "<ufunc '" + u.name + "'>", nil }

func (u *ufunc) Call(th *python.Thread, args python.Args) (python.Value, error) {
	return u.call.Call(th, args)
}

// Builtin implements [python.Wrapper].
func (u *ufunc) Builtin() *python.Builtin { return u.call }

func (u *ufunc) Attr(_ *python.Thread, name string) (python.Value, error) {
	if name == "__name__" {
		return python.Str(u.name), nil
	}
	return nil, nil
}

func (*ufunc) AttrNames() []string { return nil }
