package numpy

import (
	"cmp"
	"math/cmplx"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

func init() {
	zero := func(*call) python.Value { return python.Int(0) }
	one := func(*call) python.Value { return python.Int(1) }
	given := func(c *call) python.Value { return c.need("fill_value") }
	const zeroed = "The elements are zero."
	numpy.add(
		fn("array(object, dtype?, *, copy?, order?, ndmin?)", func(c *call) python.Value { return c.convert("object", python.Bool(true), "K") }).
			differs("Objects are refused."),
		fn("asarray(a, dtype?, order?, *, copy?)", func(c *call) python.Value { return c.convert("a", python.None, "K") }).alias("asanyarray"),
		fn("ascontiguousarray(a, dtype?)", func(c *call) python.Value { return c.withRank(c.convert("a", python.None, "C"), oneAxis) }),
		fn("asfortranarray(a, dtype?)", func(c *call) python.Value { return c.withRank(c.convert("a", python.None, "F"), oneAxis) }),
		fn("copy(a, order?)", func(c *call) python.Value { return c.convert("a", python.Bool(true), "K") }),
		fn("astype(a, dtype, /, *, copy?)", astype),
		fn("fromiter(iter, dtype, count?)", fromIter),
		filled("zeros(shape, dtype?, order?)", zero),
		filled("ones(shape, dtype?, order?)", one),
		filled("empty(shape, dtype?, order?)", zero).differs(zeroed),
		filled("full(shape, fill_value, dtype?, order?)", given),
		filled("zeros_like(a, dtype?, order?, *, shape?)", zero),
		filled("ones_like(a, dtype?, order?, *, shape?)", one),
		filled("empty_like(a, dtype?, order?, *, shape?)", zero).differs(zeroed),
		filled("full_like(a, fill_value, dtype?, order?, *, shape?)", given),
		lazy("arange(start?, stop?, step?, dtype?)", arange),
		fn("linspace(start, stop, num?, endpoint?, retstep?, dtype?)", linspace),
		lazy("logspace(start, stop, num?, endpoint?, base?, dtype?)", func(c *call) expr.Array {
			return c.cast(c.operandOr("base", expr.Float(10)).Pow(c.spaced(c.operand("start"), c.operand("stop"))))
		}),
		lazy("geomspace(start, stop, num?, endpoint?, dtype?)", func(c *call) expr.Array {
			opts := expr.GeomspaceOptions{ExcludeStop: !c.flagOr("endpoint", true)}
			return c.cast(expr.Geomspace(c.floatOr("start", 0), c.floatOr("stop", 0), c.intOr("num", defaultSamples), opts))
		}).differs("`start` and `stop` are numbers."),
		lazy("eye(N, M?, k?, dtype?)", func(c *call) expr.Array {
			return expr.Eye(c.dtypeOr(tiles.Float64), c.int("N"), c.intOr("M", c.int("N")), c.intOr("k", 0))
		}),
		lazy("identity(n, dtype?)", func(c *call) expr.Array { return expr.Eye(c.dtypeOr(tiles.Float64), c.int("n"), c.int("n"), 0) }),
		lazy("tri(N, M?, k?, dtype?)", func(c *call) expr.Array {
			return expr.Ones(c.dtypeOr(tiles.Float64), c.int("N"), c.intOr("M", c.int("N"))).Tril(c.intOr("k", 0))
		}),
		lazy("diagflat(v, k?)", func(c *call) expr.Array { return c.array("v").Ravel().Diag(c.intOr("k", 0)) }),
		lazy("tril(m, k?)", func(c *call) expr.Array { return c.array("m").Tril(c.intOr("k", 0)) }),
		lazy("triu(m, k?)", func(c *call) expr.Array { return c.array("m").Triu(c.intOr("k", 0)) }),
		fn("meshgrid(*xi, copy?, sparse?, indexing?)", meshgrid).differs("With `copy=False`, a result that repeats its values is read-only."),
		fn("indices(dimensions, dtype?, sparse?)", func(c *call) python.Value {
			counts := c.counts(c.ints("dimensions"), c.dtypeOr(tiles.Int64))
			if c.flag("sparse") {
				return c.results(expr.OpenGrid(counts...)...)
			}
			return c.result(expr.Stack(0, expr.MeshGrid(false, counts...)...))
		}),
		fn("fromfunction(function, shape, *, dtype?)", func(c *call) python.Value {
			grids := expr.MeshGrid(false, c.counts(c.ints("shape"), c.dtypeOr(tiles.Float64))...)
			// The function may keep its arguments, so they are not the call's own [call.results].
			return must(c.th.Call(c.need("function"), mapped(grids, func(x expr.Array) python.Value { return c.result(x) })...))
		}),
		fn("ix_(*args)", func(c *call) python.Value {
			return c.results(expr.OpenGrid(mapped(c.items(c.need("args")), func(v python.Value) expr.Array {
				if x := c.indexArray(v); c.rankOf(x) != 1 {
					fail(python.ValueError, "Cross index must be 1 dimensional")
				} else if c.dtypeOf(x) != tiles.Bool {
					return x
				}
				return c.expression(v).Nonzero()[0]
			})...)...)
		}),
	)
	numpy.define(python.Members{
		"mgrid": indexer("mgrid", func(c *call, key python.Value) python.Value {
			if _, ok := key.(python.Tuple); !ok {
				return c.result(c.sliceRange(key))
			}
			return c.result(expr.Stack(0, expr.MeshGrid(false, mapped(c.items(key), c.sliceRange)...)...))
		}),
		"ogrid": indexer("ogrid", func(c *call, key python.Value) python.Value {
			if _, ok := key.(python.Tuple); !ok {
				return c.result(c.sliceRange(key))
			}
			return c.results(expr.OpenGrid(mapped(c.items(key), c.sliceRange)...)...)
		}),
		"r_": indexer("r_", func(c *call, key python.Value) python.Value { return c.result(expr.Concatenate(0, c.pieces(key)...)) }),
		"c_": indexer("c_", func(c *call, key python.Value) python.Value { return c.result(expr.ColumnStack(c.pieces(key)...)) }),
		"s_": indexer("s_", func(_ *call, key python.Value) python.Value { return key }),
	})
}

// convert is np.array, with defaults for the arguments "copy" and "order".
func (c *call) convert(name string, copying python.Value, order string) *array {
	v, to := c.need(name), c.dtypeOr(0)
	copying = cmp.Or(c.raw("copy"), copying)
	order = c.choice("order", order, "C", "F", "A", "K")
	a, isArray := v.(*array)
	if !isArray {
		a = c.literal(v, to)
	}
	switch always := python.Given(copying) && must(c.th.Truth(copying)); {
	case to != 0 && to != a.dtype:
		a = c.inOrder(a.expression().AsType(to), c.orderFor(a, len(a.shape), order))
	case a.scalar:
		a = c.copyOf(a)
	case isArray && always:
		a = c.wrap(a.nd.Copy(c.orderFor(a, len(a.shape), order)))
	case order == "C":
		a = c.packed(a)
	case order == "F":
		a = c.transpose(c.packed(c.transpose(a, nil)), nil)
	}
	if given, _ := v.(*array); copying == python.Bool(false) && (!isArray || given.scalar || !given.nd.SharesBuffer(a.nd)) {
		fail(python.ValueError, "Unable to avoid copy while creating an array as requested.")
	}
	if missing := min(c.intOr("ndmin", 0), maxRank+1) - len(a.shape); missing > 0 {
		return c.reshape(a, append(slices.Repeat([]int{1}, missing), a.shape...))
	}
	return a
}

func fromIter(c *call) python.Value {
	next, count := must(c.th.Iter(c.need("iter"))), c.intOr("count", -1)
	var items python.Tuple
	for len(items) != count {
		item := must(next())
		if item == nil && count > 0 {
			fail(python.ValueError, "iterator too short: Expected %d but iterator had only %d items.", count, len(items))
		} else if item == nil {
			break
		}
		items = append(items, item)
		check(python.CheckLength(len(items)))
	}
	return c.literal(items, c.dtypeOr(tiles.Float64))
}

// filled is a row for zeros or one of its kin. Without "dtype" or "shape" it follows "a", if it has that.
func filled(signature string, value func(c *call) python.Value) *row {
	return fn(signature, func(c *call) python.Value {
		model, order := &array{dtype: tiles.Float64}, "C"
		if c.raw("a") != nil {
			model, order = c.held("a"), "K"
		} else if c.raw("fill_value") != nil && !c.has("dtype") {
			model.dtype = c.held("fill_value").dtype
		}
		shape, to := model.shape, c.dtypeOr(model.dtype)
		if c.has("shape") || order == "C" {
			shape = c.indices(c.need("shape"))
		}
		v := value(c)
		if _, isFloat := v.(python.Float); isFloat {
			v = c.scalarOf(tiles.Float64, v) // a float that the dtype cannot hold is cast, not refused
		} else if to.IsTime() && !isArrayLike(v) {
			v = c.literal(v, to)
		}
		return c.inOrder(expr.Full(c.weak(v).AsType(to), shape...), c.orderFor(model, len(shape), order))
	})
}

func arange(c *call) expr.Array {
	start, stop := c.arg("start"), c.arg("stop")
	switch {
	case start == nil && stop == nil:
		fail(python.TypeError, "arange() requires stop to be specified.")
	case stop == nil:
		start, stop = nil, start
	}
	if t := c.dtypeOr(0); t.IsTime() || isTime(start) || isTime(stop) || isTime(c.arg("step")) {
		return c.steppingTimes(t, start, stop, c.arg("step"))
	}
	return c.stepping(c.dtypeOr(0), start, stop, c.arg("step"))
}

// stepping is np.arange, where a start or step may be nil or None.
func (c *call) stepping(dtype tiles.DType, start, stop, step python.Value) expr.Array {
	bounds, integers := []python.Value{python.Int(0), stop, python.Int(1)}, true
	for i, v := range []python.Value{start, stop, step} {
		if python.Given(v) {
			bounds[i] = must(c.th.Number(v))
		}
		_, isFloat := bounds[i].(python.Float)
		integers = integers && !isFloat
	}
	if c.float(bounds[2]) == 0 {
		fail(python.ZeroDivisionError, "division by zero")
	}
	if integers {
		return expr.Arange(dtype, c.index(bounds[0]), c.index(bounds[1]), c.index(bounds[2]))
	}
	return expr.Arange(dtype, c.float(bounds[0]), c.float(bounds[1]), c.float(bounds[2]))
}

const defaultSamples = 50

func (c *call) spaced(start, stop expr.Array) expr.Array {
	return expr.Linspace(start, stop, c.intOr("num", defaultSamples), c.flagOr("endpoint", true))
}

func linspace(c *call) python.Value {
	start, stop := c.operand("start"), c.operand("stop")
	x := c.spaced(start, stop)
	if isInteger(c.dtypeOr(tiles.Float64)) {
		x = expr.Apply("floor", x)
	}
	if !c.flag("retstep") {
		return c.result(c.cast(x))
	}
	gaps := c.intOr("num", defaultSamples)
	if c.flagOr("endpoint", true) {
		gaps--
	}
	return c.results(c.cast(x), stop.Sub(start).Div(expr.Int(gaps)))
}

func meshgrid(c *call) python.Value {
	cartesian := c.choice("indexing", "xy", "ij") == "xy"
	if !c.flagOr("copy", true) {
		return gridViews(c, cartesian)
	}
	vectors := c.arrays("xi")
	if !c.flag("sparse") {
		return c.results(expr.MeshGrid(cartesian, vectors...)...)
	}
	grids := expr.OpenGrid(vectors...)
	for i := range grids {
		if cartesian && len(grids) > 1 {
			grids[i] = grids[i].SwapAxes(0, 1)
		}
	}
	return c.results(grids...)
}

// gridViews is meshgrid with no copies.
func gridViews(c *call, cartesian bool) python.Value {
	grids := mapped(c.items(c.need("xi")), c.asArray)
	for i, vector := range grids {
		shape, axis := slices.Repeat([]int{1}, len(grids)), i
		if cartesian && len(grids) > 1 && i < 2 {
			axis = 1 - i
		}
		shape[axis] = -1
		grids[i] = c.reshape(c.ndarray(vector), shape)
	}
	sparse, shape := c.flag("sparse"), c.broadcastShape(mapped(grids, func(a *array) []int { return a.shape })...)
	return python.Tuple(mapped(grids, func(a *array) python.Value {
		if sparse || slices.Equal(a.shape, shape) {
			return a
		}
		return c.broadcast(a, shape)
	}))
}

func (c *call) counts(shape []int, dtype tiles.DType) []expr.Array {
	return mapped(shape, func(length int) expr.Array { return expr.Count(dtype, length) })
}

// A subscriptable is a function that is called with square brackets, as np.mgrid is.
type subscriptable struct {
	class *python.Type
	body  func(c *call, key python.Value) python.Value
}

func indexer(name string, body func(c *call, key python.Value) python.Value) python.Value {
	return &subscriptable{class(name), body}
}

func (s *subscriptable) Type() *python.Type { return s.class }

func (s *subscriptable) GetItem(th *python.Thread, key python.Value) (python.Value, error) {
	return operate(sessionOf(th), func(c *call) python.Value { return s.body(c, key) })
}

// sliceRange is the numbers that a slice steps through.
func (c *call) sliceRange(v python.Value) expr.Array {
	s, ok := v.(python.Slice)
	if !ok || s.Stop == python.None {
		fail(python.TypeError, "a grid takes slices with a stop, such as 0:5")
	}
	if count, ok := s.Step.(python.Complex); ok {
		start := python.Value(python.Int(0))
		if s.Start != python.None {
			start = s.Start
		}
		return expr.Linspace(c.weak(start), c.weak(s.Stop), int(cmplx.Abs(complex128(count))), true)
	}
	return c.stepping(0, s.Start, s.Stop, s.Step)
}

// pieces is the items of np.r_[...], as arrays with at least one axis.
func (c *call) pieces(key python.Value) []expr.Array {
	items, ok := key.(python.Tuple)
	if !ok {
		items = python.Tuple{key}
	}
	pieces := mapped(items, func(v python.Value) expr.Array {
		if _, isSlice := v.(python.Slice); isSlice {
			return c.sliceRange(v)
		}
		return c.weak(v)
	})
	dtype := must(expr.ResultType(expr.Scalar(false), mapped(pieces, c.shaped)...))
	return mapped(pieces, func(x expr.Array) expr.Array {
		if x = x.AsType(dtype); c.rankOf(x) == 0 {
			return x.Ravel()
		}
		return x
	})
}
