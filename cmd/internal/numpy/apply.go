package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// The functions that loop in the script, one element or row at a time.
func init() {
	const slow = "It calls the function from the script, one call at a time, so an array expression is far quicker."
	numpy.add(
		fn("vectorize(pyfunc, otypes?)", vectorize).differs(slow),
		fn("apply_along_axis(func1d, axis, arr, *args, **kwargs)", applyAlongAxis).differs(slow),
		fn("ndindex(*shape)", func(c *call) python.Value {
			return c.eachIndex(c.spread("shape"), func(index python.Tuple) (python.Value, error) { return index, nil })
		}),
		fn("ndenumerate(arr)", func(c *call) python.Value {
			a := c.held("arr")
			return c.eachIndex(a.shape, func(index python.Tuple) (python.Value, error) {
				element, err := a.GetItem(c.th, index)
				return python.Tuple{index, element}, err
			})
		}),
	)
}

var ndindexType = class("ndindex")

// eachIndex is an iterator with an item for each index of a shape, in row-major order.
func (c *call) eachIndex(shape []int, item func(index python.Tuple) (python.Value, error)) python.Value {
	next, count := 0, resident.Count(c.broadcastShape(shape))
	return c.th.NewIterator(ndindexType, func() (python.Value, error) {
		if next == count {
			return nil, nil
		}
		index, rest := make(python.Tuple, len(shape)), next
		for axis, length := range slices.Backward(shape) {
			index[axis], rest = python.Int(rest%length), rest/length
		}
		next++
		return item(index)
	})
}

func (c *call) keywords(name string) (keywords []python.Keyword) {
	for key, v := range python.AsDict(c.need(name)).All() {
		keywords = append(keywords, python.Keyword{Name: string(key.(python.Str)), Value: v})
	}
	return keywords
}

// collected is the results of a function, which has been called for each index of a shape.
func (c *call) collected(results []python.Value, shape []int) *array {
	if len(results) == 0 {
		fail(python.ValueError, "cannot call %s on size 0 inputs", c.row.name())
	}
	first := c.asArray(results[0])
	return c.reshape(c.literal(python.Tuple(results), first.dtype), slices.Concat(shape, first.shape))
}

func applyAlongAxis(c *call) python.Value {
	a := c.held("arr")
	rank := len(a.shape)
	axis := axisOf(c.int("axis"), rank)
	others := slices.Delete(slices.Clone(a.shape), axis, axis+1)
	f, more, keywords := c.need("func1d"), c.items(c.need("args")), c.keywords("kwargs")
	out := c.collected(c.items(c.eachIndex(others, func(index python.Tuple) (python.Value, error) {
		lane := c.part(a, slices.Insert(index, axis, wholeAxis))
		result := must(c.th.CallWith(f, python.Args{Positional: append([]python.Value{lane}, more...), Keywords: keywords}))
		if isSequence(result) {
			return c.copyOf(c.asArray(result)), nil // The function may use the same array again.
		}
		return result, nil
	})), others)
	order := allAxes(len(out.shape))
	return c.transpose(out, slices.Concat(order[:axis], order[rank-1:], order[axis:rank-1]))
}

func vectorize(c *call) python.Value {
	f, otypes := c.need("pyfunc"), c.arg("otypes")
	return fn("vectorized(*args, **kwargs)", func(c *call) python.Value {
		arrays, keywords := mapped(c.items(c.need("args")), c.asArray), c.keywords("kwargs")
		for _, k := range keywords {
			arrays = append(arrays, c.asArray(k.Value))
		}
		shape := c.broadcastShape(mapped(arrays, func(a *array) []int { return a.shape })...)
		check(python.CheckLength(resident.Count(shape)))
		columns := c.gather(mapped(arrays, func(a *array) expr.Array { return a.expression().BroadcastTo(shape...) })...)
		results := make([]python.Value, resident.Count(shape))
		for i := range results {
			numbers := mapped(columns, func(d *tiles.Dense) python.Value { return numberAt(d, i) })
			args := python.Args{Positional: slices.Clip(numbers[:len(numbers)-len(keywords)])}
			for j, k := range keywords {
				args.Keywords = append(args.Keywords, python.Keyword{Name: k.Name, Value: numbers[len(args.Positional)+j]})
			}
			results[i] = must(c.th.CallWith(f, args))
			if isSequence(results[i]) {
				refuse("a vectorized function must return one number")
			}
		}
		if otypes != nil {
			return c.reshape(c.literal(python.Tuple(results), c.toDType(must(c.th.GetItem(otypes, python.Int(0))))), shape)
		}
		return c.collected(results, shape)
	}).builtin()
}
