package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
)

// The functions here give views where NumPy's do.
func init() {
	numpy.add(
		fn("reshape(a, /, shape, order?, *, copy?)", func(c *call) python.Value { return c.reshapeAsAsked(c.held("a"), c.indices(c.need("shape"))) }),
		fn("ravel(a, order?)", func(c *call) python.Value { return c.ravel(c.held("a")) }).method(),
		fn("transpose(a, axes?)", func(c *call) python.Value { return c.transpose(c.held("a"), c.ints("axes")) }).alias("permute_dims"),
		fn("swapaxes(a, axis1, axis2)", func(c *call) python.Value {
			return c.permuted(c.held("a"), func(x expr.Array) expr.Array { return x.SwapAxes(c.int("axis1"), c.int("axis2")) })
		}).method(),
		fn("moveaxis(a, source, destination)", func(c *call) python.Value {
			return c.permuted(c.held("a"), func(x expr.Array) expr.Array { return x.MoveAxes(c.ints("source"), c.ints("destination")) })
		}),
		fn("matrix_transpose(x, /)", func(c *call) python.Value { return c.matrixTranspose(c.held("x")) }),
		fn("squeeze(a, axis?)", func(c *call) python.Value {
			a := c.held("a")
			return c.reshape(a, c.shapeOf(blank(a).Squeeze(c.ints("axis")...)))
		}).method(),
		fn("expand_dims(a, axis)", func(c *call) python.Value {
			a := c.held("a")
			return c.reshape(a, c.shapeOf(blank(a).ExpandDims(c.ints("axis")...)))
		}),
		atLeast("atleast_1d", oneAxis),
		atLeast("atleast_2d", [][]int{{0, 1}, {0}}),
		atLeast("atleast_3d", threeAxes),
		fn("broadcast_to(array, shape)", func(c *call) python.Value { return c.broadcast(c.held("array"), c.ints("shape")) }),
		fn("broadcast_arrays(*args)", func(c *call) python.Value {
			arrays := mapped(c.items(c.need("args")), c.asArray)
			shape := c.broadcastShape(mapped(arrays, func(a *array) []int { return a.shape })...)
			return python.Tuple(mapped(arrays, func(a *array) python.Value { return c.broadcast(a, shape) }))
		}).differs("The results are read-only."),
		fn("broadcast_shapes(*args)", func(c *call) python.Value {
			return intTuple(c.broadcastShape(mapped(c.items(c.need("args")), c.indices)...))
		}),
		fn("flip(m, axis?)", func(c *call) python.Value { return c.flip(c.held("m"), c.ints("axis")) }),
		fn("flipud(m)", func(c *call) python.Value { return c.flip(c.held("m"), []int{0}) }),
		fn("fliplr(m)", func(c *call) python.Value { return c.flip(c.held("m"), []int{1}) }),
		fn("rot90(m, k?, axes?)", rot90),
		fn("diagonal(a, offset?, axis1?, axis2?)", func(c *call) python.Value {
			offset, i, j := c.intOr("offset", 0), c.intOr("axis1", 0), c.intOr("axis2", 1)
			return c.readOnly(c.held("a"), func(x expr.Array) expr.Array { return x.Diagonal(offset, i, j) })
		}).method(),
		fn("diag(v, k?)", func(c *call) python.Value {
			a, k := c.held("v"), c.intOr("k", 0)
			if len(a.shape) == 2 {
				return c.readOnly(a, func(x expr.Array) expr.Array { return x.Diag(k) })
			}
			return c.result(a.expression().Diag(k))
		}),
		fn("shape(a)", func(c *call) python.Value { return intTuple(c.held("a").shape) }),
		fn("ndim(a)", func(c *call) python.Value { return python.Int(len(c.held("a").shape)) }),
		fn("size(a, axis?)", func(c *call) python.Value {
			a := c.held("a")
			if !c.has("axis") {
				return python.Int(a.size())
			}
			return python.Int(a.shape[axisOf(c.int("axis"), len(a.shape))])
		}),
	)
	arrayMethods.add(
		fn("reshape(a, /, *shape, order?, copy?)", func(c *call) python.Value { return c.reshapeAsAsked(c.held("a"), c.spread("shape")) }),
		fn("transpose(a, /, *axes)", func(c *call) python.Value { return c.transpose(c.held("a"), c.spread("axes")) }),
		fn("flatten(a, /, order?)", func(c *call) python.Value {
			a := c.held("a")
			if flat := c.ravel(a); a.scalar || !flat.nd.SharesBuffer(a.nd) {
				return flat
			}
			return c.copyOf(c.ravel(a))
		}),
	)
}

// blank is an expression of a's shape, on which to work out another shape.
func blank(a *array) expr.Array { return expr.Zeros(a.dtype, a.shape...) }

// axisOf counts an axis from the first.
func axisOf(axis, rank int) int {
	if axis < -rank || axis >= rank {
		fail(python.AxisError, "axis %d is out of bounds for array of dimension %d", axis, rank)
	}
	return (axis + rank) % rank
}

// spread is a starred argument that has integers, or one sequence of them, or None.
func (c *call) spread(name string) []int {
	items := c.items(c.need(name))
	switch {
	case len(items) != 1:
		return mapped(items, c.index)
	case items[0] == python.None:
		return nil
	}
	return c.indices(items[0])
}

// ndarray is a itself or, for a scalar, an array without axes.
func (c *call) ndarray(a *array) *array {
	if a.scalar {
		return c.copyOf(a)
	}
	return a
}

// copyOf is a's value in a new, row-major array.
func (c *call) copyOf(a *array) *array {
	if a.nd == nil {
		return c.wrap(c.space.FromParts(a.dtype, nil, []ndarray.Value{a.value()}))
	}
	return c.wrap(a.nd.Copy(nil))
}

// fitted is a new shape for a, with a length of -1 filled in.
func (c *call) fitted(a *array, shape []int) []int {
	if filled := slices.Clone(shape); fitShape(filled, a.size()) {
		return filled
	}
	return c.shapeOf(blank(a).Reshape(shape...))
}

func (c *call) reshape(a *array, shape []int) *array {
	a, shape = c.ndarray(a), c.fitted(a, shape)
	if view := a.nd.Reshaped(shape); view != nil {
		return c.wrap(view)
	}
	packed := a.nd.Copy(nil)
	defer packed.Release()
	return c.wrap(packed.Reshaped(shape))
}

// reshapeAsAsked heeds the argument "copy".
func (c *call) reshapeAsAsked(a *array, shape []int) *array {
	shaped := c.reshapeInOrder(a, shape)
	switch isView := !a.scalar && shaped.nd.SharesBuffer(a.nd); {
	case !c.has("copy"):
	case c.flag("copy") && isView:
		return c.copyOf(shaped)
	case !c.flag("copy") && !isView && !a.scalar:
		fail(python.ValueError, "Unable to avoid creating a copy while reshaping.")
	}
	return shaped
}

func (c *call) reshapeInOrder(a *array, shape []int) *array {
	if order := c.choice("order", "C", "F", "A"); order == "C" || order == "A" && !a.isFortran() {
		return c.reshape(a, shape)
	}
	slices.Reverse(shape)
	return c.transpose(c.reshape(c.transpose(a, nil), shape), nil)
}

// ravel is a view only where the elements lie side by side.
func (c *call) ravel(a *array) *array {
	if order := c.orderFor(a, len(a.shape), "C"); order != nil {
		a = c.transpose(a, order)
	}
	return c.reshape(c.packed(c.ndarray(a)), []int{a.size()})
}

// packed is a if its elements lie side by side in row-major order, and otherwise a copy.
func (c *call) packed(a *array) *array {
	if a.scalar || a.nd.IsPacked(nil) {
		return a
	}
	return c.copyOf(a)
}

func (c *call) transpose(a *array, axes []int) *array {
	if !a.scalar && axes == nil {
		return c.wrap(a.nd.Transposed())
	} else if !a.scalar {
		if view := a.nd.Permuted(axes); view != nil {
			return c.wrap(view)
		}
	}
	return c.permuted(a, func(x expr.Array) expr.Array { return x.Transpose(axes...) })
}

func (c *call) matrixTranspose(a *array) *array {
	if len(a.shape) < 2 {
		fail(python.ValueError, "matrix transpose with ndim < 2 is undefined")
	}
	return c.permuted(a, func(x expr.Array) expr.Array { return x.SwapAxes(-1, -2) })
}

// permuted is the view of a with its axes as move arranges them.
func (c *call) permuted(a *array, move func(expr.Array) expr.Array) *array {
	// A probe's axes have lengths that name them, so the result's shape is the new order. Naming too many at once would overflow its size.
	const atOnce = 16
	order := make([]int, len(a.shape))
	for first := 0; first < max(len(order), 1); first += atOnce {
		lengths := make([]int, len(order))
		for axis := first; axis < min(first+atOnce, len(order)); axis++ {
			lengths[axis] = axis - first + 1
		}
		for place, length := range c.shapeOf(move(expr.Zeros(a.dtype, lengths...))) {
			if length > 0 {
				order[place] = first + length - 1
			}
		}
	}
	if a.scalar {
		return a
	}
	return c.wrap(a.nd.Permuted(order))
}

// readOnly is the view that a function of expressions gives.
func (c *call) readOnly(a *array, get func(expr.Array) expr.Array) *array {
	view := c.ndarray(a).nd.Through(get)
	defer view.Release()
	return c.wrap(view.ReadOnly())
}

func (c *call) broadcast(a *array, shape []int) *array {
	return c.readOnly(a, func(x expr.Array) expr.Array { return x.BroadcastTo(shape...) })
}

func (c *call) broadcastShape(shapes ...[]int) []int {
	all := expr.Scalar(false)
	for _, shape := range shapes {
		all = all.Or(expr.Full(expr.Scalar(false), shape...))
	}
	return c.shapeOf(all)
}

var oneAxis, threeAxes = [][]int{{0}}, [][]int{{0, 1, 2}, {0, 2}, {2}}

// withRank adds axes to a, at the positions that are listed for its rank.
func (c *call) withRank(a *array, added [][]int) *array {
	if len(a.shape) >= len(added) {
		return a
	}
	shape := slices.Clone(a.shape)
	for _, axis := range added[len(a.shape)] {
		shape = slices.Insert(shape, axis, 1)
	}
	return c.reshape(a, shape)
}

func atLeast(name string, added [][]int) *row {
	return fn(name+"(*arys)", func(c *call) python.Value {
		results := mapped(c.items(c.need("arys")), func(v python.Value) python.Value { return c.withRank(c.asArray(v), added) })
		if len(results) == 1 {
			return results[0]
		}
		return python.Tuple(results)
	})
}

func slice(start, stop, step python.Value) python.Value {
	return python.Slice{Start: start, Stop: stop, Step: step}
}

var wholeAxis = slice(python.None, python.None, python.None)

func (c *call) flip(a *array, axes []int) *array {
	c.placed(blank(a).Flip(axes...))
	items := make(python.Tuple, len(a.shape))
	for axis := range items {
		items[axis] = wholeAxis
		if axes == nil || slices.Contains(axes, axis) || slices.Contains(axes, axis-len(items)) {
			items[axis] = slice(python.None, python.None, python.Int(-1))
		}
	}
	return c.getItem(a, items)
}

func rot90(c *call) python.Value {
	a, axes := c.held("m"), c.ints("axes")
	if axes == nil {
		axes = []int{0, 1}
	}
	if len(axes) != 2 {
		fail(python.ValueError, "axes must be two different axes")
	}
	return c.wrap(c.ndarray(a).nd.Through(func(x expr.Array) expr.Array { return x.Rot90(c.intOr("k", 1), axes[0], axes[1]) }))
}
