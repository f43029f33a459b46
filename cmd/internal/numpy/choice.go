package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// The random functions that draw from an array.
func init() {
	modern(
		fn("choice(a, size?, replace?, p?, axis?, shuffle?)", choice),
		lazy("permutation(x, axis?)", permutation),
		fn("shuffle(x, axis?)", shuffle),
	)
	legacy(
		fn("choice(a, size?, replace?, p?)", choice),
		lazy("permutation(x)", permutation),
		fn("shuffle(x)", shuffle),
	)
	drawing(lazy("multivariate_normal(mean, cov, size?)", func(c *call) expr.Array {
		mean := c.array("mean")
		if c.rankOf(mean) != 1 {
			fail(python.ValueError, "mean must be 1 dimensional")
		}
		variances, directions := c.array("cov").Eigh(false)
		z := c.generator().Normal(tiles.Float64, append(c.ints("size"), c.shapeOf(mean)...)...)
		return z.Mul(variances.Abs().Sqrt()).MatMul(directions.T()).Add(mean)
	}))
}

// population is an argument that is an array, or a number that stands for the integers below it.
func (c *call) population(name string) expr.Array {
	if v := c.need(name); !isSequence(v) {
		return expr.Count(tiles.Int64, c.index(v))
	}
	return c.array(name)
}

func permutation(c *call) expr.Array {
	return c.generator().Permutation(c.population("x"), c.intOr("axis", 0))
}

func shuffle(c *call) python.Value {
	list, ok := c.need("x").(*python.List)
	if !ok {
		c.store(c.target("x"), permutation(c))
		return nil
	}
	for i := len(list.Items) - 1; i > 0; i-- {
		j := c.below(i + 1)
		list.Items[i], list.Items[j] = list.Items[j], list.Items[i]
	}
	return nil
}

func choice(c *call) python.Value {
	c.flag("shuffle") // the order is random either way
	from, size, replace := c.need("a"), c.ints("size"), c.flagOr("replace", true)
	x := c.population("a")
	shape := c.shapeOf(x)
	axis := axisOf(c.intOr("axis", 0), len(shape))
	var result *array
	if size == nil && len(shape) == 1 && shape[0] > 0 && !c.has("p") {
		// One even draw needs no job.
		if result = c.scalarOf(tiles.Int64, python.Int(c.below(shape[0]))); isSequence(from) {
			result = c.getItem(c.asArray(from), result)
		}
	} else {
		drawn := c.generator().Choice(x.MoveAxes([]int{axis}, []int{0}), c.optional("p"), replace, size...)
		order := allAxes(len(size) + len(shape) - 1)
		result = c.result(drawn.Transpose(slices.Concat(order[len(size):][:axis], order[:len(size)], order[len(size)+axis:])...))
	}
	if size == nil && !isSequence(from) {
		return c.item(result)
	}
	return result
}
