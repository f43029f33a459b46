package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

// The random functions that draw from an array.
func init() {
	modern(
		fn("choice(a, size?, replace?, p?, axis?, shuffle?)", choice),
		fn("permutation(x, axis?)", permutation),
		fn("permuted(x, *, axis?, out?)", permuted),
		fn("shuffle(x, axis?)", shuffle),
	)
	legacy(
		fn("choice(a, size?, replace?, p?)", choice),
		fn("permutation(x)", permutation),
		fn("shuffle(x)", shuffle),
	)
}

var orders = findSampler("order")

// ordersAtOnce has the indices below n in a random order, for each index of a shape.
func (c *call) ordersAtOnce(g *generator, n int, shape ...int) *array {
	return c.drawAtOnce(g, &draw{Sampler: orders, shape: shape, row: n, args: [variates.MaxParameters]variates.Arg{variates.Int(1)}})
}

// order is the indices below n in a random order.
func (c *call) order(g *generator, n int) *array {
	if n < 1 || c.isFew(n, nil) {
		return c.ordersAtOnce(g, max(n, 0))
	}
	return c.newArray(c.lazily(g).Order(n))
}

// drawnFrom is x at indices that were drawn for it, and so need no check.
func (c *call) drawnFrom(x, indices *array, axis int) *array {
	if axis == 0 && indices.nd != nil && len(indices.shape) > 0 && x.nd.IsRowMajor() {
		if picked := x.nd.Pick([]ndarray.Item{{Kind: ndarray.Indices, Array: indices.nd}}); picked != nil {
			return c.wrap(picked)
		}
	}
	taken := c.expression(x).Take(c.expression(indices), axis)
	if taken.Checks(); x.isLazy() {
		x.nd.Touch(must(taken.Size()), false)
	}
	return c.newArray(taken)
}

func (c *call) shuffled(g *generator, x *array, axis int) *array {
	axis = axisOf(axis, len(x.shape))
	return c.drawnFrom(x, c.order(g, x.shape[axis]), axis)
}

func permutation(c *call) python.Value {
	g, axis := c.generator(), c.intOr("axis", 0)
	if x := c.need("x"); x.Type().Is(python.IntType) || x.Type().Is(integerType) {
		return c.order(g, c.index(x))
	}
	return c.shuffled(g, c.held("x"), axis)
}

func permuted(c *call) python.Value {
	g, x := c.generator(), c.array("x")
	shape := c.shapeOf(x)
	if !c.has("axis") {
		return c.reshape(c.shuffled(g, c.newArray(x.Ravel()), 0), shape)
	}
	axis := axisOf(c.int("axis"), len(shape))
	if !c.isFew(1, shape) {
		return c.newArray(c.lazily(g).Permuted(x, axis))
	}
	orders := c.expression(c.ordersAtOnce(g, shape[axis], slices.Delete(slices.Clone(shape), axis, axis+1)...))
	return c.newArray(x.TakeAlongAxis(orders.MoveAxes([]int{-1}, []int{axis}), axis))
}

func shuffle(c *call) python.Value {
	g, x, axis := c.generator(), c.need("x"), c.intOr("axis", 0)
	switch n := must(c.th.Len(x)); {
	case x.Type().Is(arrayType):
		// NumPy takes no bits for an empty array, however long its axis.
		if target := c.target("x"); target.size() > 0 {
			c.assign(target, c.shuffled(g, target, axis))
		}
	case axis != 0:
		fail(python.NotImplementedError, "Axis argument is only supported on ndarray objects")
	default:
		items := c.items(x)
		order := tiles.NewDense(tiles.Int64, min(n, len(items)))
		check(orders.Draw(c.source(g.bits), order.Bytes(), order.Size(), []variates.Arg{variates.Int(1)}))
		list, isList := x.(*python.List)
		for i, from := range tiles.Values[int64](order) {
			if isList {
				list.Items[i] = items[from]
			} else {
				check(c.th.SetItem(x, python.Int(i), items[from]))
			}
		}
	}
	return nil
}

func choice(c *call) python.Value {
	from, size, axis := c.need("a"), c.ints("size"), c.intOr("axis", 0)
	plan := variates.Choice{Distinct: !c.flagOr("replace", true), Unshuffled: !c.flagOr("shuffle", true)}
	if !isSequence(from) {
		n, err := c.th.Index(from)
		if err != nil {
			fail(python.ValueError, "a must be a sequence or an integer, not %s", from.Type().Name)
		}
		plan.Population = n
		indices := c.chosen(plan, size)
		if size == nil {
			return c.item(indices)
		}
		return indices
	}
	x := c.asArray(from)
	shape := shapeOfLeaf(x)
	if len(shape) > 1 && c.generator().legacy {
		fail(python.ValueError, "a must be 1-dimensional")
	}
	axis = axisOf(axis, len(shape))
	plan.Population = shape[axis]
	indices := c.chosen(plan, size)
	if size == nil && len(shape) == 1 {
		return c.getItem(x, c.item(indices))
	}
	return c.drawnFrom(x, indices, axis)
}

// chosen is the indices of a choice, with the argument "p".
func (c *call) chosen(plan variates.Choice, shape []int) *array {
	g, direct := c.generator(), c.isFew(1, shape)
	var p *array
	if c.has("p") {
		p = c.held("p")
		direct = direct && c.isAtHand(p) && slices.Equal(shapeOfLeaf(p), []int{plan.Population})
	}
	if direct {
		plan.Count = tiles.Whole(shape...).Size()
		if p != nil {
			plan.Chances = uint8(c.values(p).DType())
		}
		if recipe := must(plan.Recipe(g.legacy)); c.isFew(recipe.Length, nil) {
			return c.follow(g, recipe, p, shape)
		}
	}
	options := expr.ChoiceOptions{Distinct: plan.Distinct, Unshuffled: plan.Unshuffled}
	if p != nil {
		options.P = c.expression(p)
	}
	return c.newArray(c.lazily(g).Choice(plan.Population, options, shape...))
}

// follow draws a recipe's indices at once.
func (c *call) follow(g *generator, recipe variates.Recipe, p *array, shape []int) *array {
	d, args := draw{Sampler: recipe.Sampler, shape: shape, row: 1}, recipe.Args
	if d.HasRows() {
		d.shape, d.row = nil, recipe.Length
	}
	if p != nil {
		d.arrays[0], args = p, append([]variates.Arg{{}}, args...)
	}
	copy(d.args[:], args)
	drawn := c.drawAtOnce(g, &d)
	if !d.HasRows() {
		return drawn
	}
	wanted := tiles.Values[int64](c.values(drawn))[recipe.From:][:tiles.Whole(shape...).Size()]
	return c.fromMemory(tiles.Wrap(slices.Clone(wanted), shape...))
}
