package numpy

import (
	"slices"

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
func (c *call) ordersAtOnce(g *generator, n int, shape ...int) *tiles.Dense {
	return c.drawAtOnce(g, &draw{Sampler: orders, shape: shape, row: n, args: [variates.MaxParameters]variates.Arg{variates.Int(1)}})
}

// order is the indices below n in a random order.
func (c *call) order(g *generator, n int) *array {
	if n <= maxDrawn {
		return c.fromMemory(c.ordersAtOnce(g, max(n, 0)))
	}
	return c.newArray(c.lazily(g).Order(n))
}

// drawnFrom is x at indices that were drawn for it, and so need no check.
func (c *call) drawnFrom(x expr.Array, indices *array, axis int) expr.Array {
	taken := x.Take(c.expression(indices), axis)
	taken.Checks()
	return taken
}

func (c *call) shuffled(g *generator, x expr.Array, axis int) expr.Array {
	shape := c.shapeOf(x)
	axis = axisOf(axis, len(shape))
	return c.drawnFrom(x, c.order(g, shape[axis]), axis)
}

func permutation(c *call) python.Value {
	g, axis := c.generator(), c.intOr("axis", 0)
	if x := c.need("x"); x.Type().Is(python.IntType) || x.Type().Is(integerType) {
		return c.order(g, c.index(x))
	}
	return c.newArray(c.shuffled(g, c.array("x"), axis))
}

func permuted(c *call) python.Value {
	g, x := c.generator(), c.array("x")
	shape := c.shapeOf(x)
	if !c.has("axis") {
		return c.newArray(c.shuffled(g, x.Ravel(), 0).Reshape(shape...))
	}
	axis := axisOf(c.int("axis"), len(shape))
	if !isFew(1, shape) {
		return c.newArray(c.lazily(g).Permuted(x, axis))
	}
	orders := c.expression(c.fromMemory(c.ordersAtOnce(g, shape[axis], slices.Delete(slices.Clone(shape), axis, axis+1)...)))
	return c.newArray(x.TakeAlongAxis(orders.MoveAxes([]int{-1}, []int{axis}), axis))
}

func shuffle(c *call) python.Value {
	g, x, axis := c.generator(), c.need("x"), c.intOr("axis", 0)
	switch n := must(c.th.Len(x)); {
	case x.Type().Is(arrayType):
		// NumPy takes no bits for an empty array, however long its axis.
		if target := c.target("x"); target.size() > 0 {
			c.store(target, c.shuffled(g, c.expression(target), axis))
		}
	case axis != 0:
		fail(python.NotImplementedError, "Axis argument is only supported on ndarray objects")
	default:
		items := c.items(x)
		for i, from := range tiles.Values[int64](c.ordersAtOnce(g, min(n, len(items)))) {
			check(c.th.SetItem(x, python.Int(i), items[from]))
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
	return c.newArray(c.drawnFrom(c.expression(x), indices, axis))
}

// chosen is the indices of a choice, with the argument "p".
func (c *call) chosen(plan variates.Choice, shape []int) *array {
	g, direct := c.generator(), isFew(1, shape)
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
		if recipe := must(plan.Recipe(g.legacy)); recipe.Length <= maxDrawn {
			return c.fromMemory(tiles.Wrap(c.follow(g, recipe, p)[recipe.From:][:plan.Count], shape...))
		}
	}
	options := expr.ChoiceOptions{Distinct: plan.Distinct, Unshuffled: plan.Unshuffled}
	if p != nil {
		options.P = c.expression(p)
	}
	return c.newArray(c.lazily(g).Choice(plan.Population, options, shape...))
}

// follow draws all of a recipe's indices at once.
func (c *call) follow(g *generator, recipe variates.Recipe, p *array) []int64 {
	d, args := draw{Sampler: recipe.Sampler, shape: []int{recipe.Length}, row: 1}, recipe.Args
	if d.HasRows() {
		d.shape, d.row = nil, recipe.Length
	}
	if p != nil {
		d.arrays[0], args = p, append([]variates.Arg{{}}, args...)
	}
	copy(d.args[:], args)
	return tiles.Values[int64](c.drawAtOnce(g, &d))
}
