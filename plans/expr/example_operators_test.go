package expr_test

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

var sigmoid = expr.RegisterWith("sigmoid", "1", func(t *expr.Task, slope float64) error {
	out := tiles.Values[float64](t.Out)
	for i, x := range tiles.Values[float64](t.Args[0]) {
		out[i] = 1 / (1 + math.Exp(-slope*x))
	}
	return nil
})

func ExampleMap() {
	x := expr.FromSlice([]float64{-1, 0, 1})
	show(expr.Map(sigmoid(2), tiles.Float64, x).Round(3))
	// Output: [0.119 0.5 0.881]
}

// argMin carries a pair: the least value, and its index in the whole vector.
var argMin = expr.Reducer{
	Width: 2,
	Local: expr.Register("argmin.local", "1", func(t *expr.Task) error {
		best := tiles.Values[float64](t.Out)
		for i, x := range tiles.Values[float64](t.Args[0]) {
			if i == 0 || x < best[0] {
				best[0], best[1] = x, float64(t.ArgsAt[0].Lo[0]+i)
			}
		}
		return nil
	}),
	Combine: expr.Register("argmin.combine", "1", func(t *expr.Task) error {
		best, later := tiles.Values[float64](t.Out), tiles.Values[float64](t.Args[1])
		copy(best, tiles.Values[float64](t.Args[0]))
		for i := 0; i < len(best); i += 2 {
			if later[i] < best[i] {
				best[i], best[i+1] = later[i], later[i+1]
			}
		}
		return nil
	}),
}

func ExampleArray_ReduceTiles() {
	x := expr.FromSlice([]float64{7, 4, 9, 8, 5, -2, 6}).Retile(2)
	show(x.ReduceTiles(argMin))
	// Output: [-2 5]
}

var sum = expr.RegisterCombiner("sum", "1", func(old, update float64) float64 { return old + update })

var countByTens = expr.Register("count-by-tens", "1", func(t *expr.Task) error {
	one := tiles.Wrap([]float64{1}, 1)
	for _, age := range tiles.Values[int64](t.Args[0]) {
		bin := int(age / 10)
		if err := t.Emit(tiles.Extent{Lo: []int{bin}, Hi: []int{bin + 1}}, one); err != nil {
			return err
		}
	}
	return nil
})

func ExampleShuffle() {
	ages := expr.FromSlice([]int64{3, 41, 17, 45, 12, 19, 40}).Retile(3)
	show(expr.Shuffle(ages, countByTens, expr.Target{DType: tiles.Float64, Shape: []int{5}, Combine: sum, Reduce: sum}))
	// Output: [1 3 0 0 3]
}

var distances = expr.Register("distances", "1", func(t *expr.Task) error {
	var gaps []float64
	for _, a := range tiles.Values[float64](t.Args[0]) {
		for _, b := range tiles.Values[float64](t.Args[1]) {
			gaps = append(gaps, math.Abs(a-b))
		}
	}
	rows, columns := t.ArgsAt[0], t.ArgsAt[1]
	at := tiles.Extent{Lo: []int{rows.Lo[0], columns.Lo[0]}, Hi: []int{rows.Hi[0], columns.Hi[0]}}
	return t.Emit(at, tiles.Wrap(gaps, len(gaps)))
})

func ExampleOuterProduct() {
	a, b := expr.FromSlice([]float64{0, 10}), expr.FromSlice([]float64{1, 4, 8})
	show(expr.OuterProduct(a, b, distances, expr.Target{DType: tiles.Float64, Shape: []int{2, 3}}))
	// Output: [1 4 8 9 6 2]
}

const side = 2

func block(row, column int) tiles.Extent {
	return tiles.Extent{Lo: []int{row * side, column * side}, Hi: []int{(row + 1) * side, (column + 1) * side}}
}

var multiplyBlocks = expr.Register("multiply-blocks", "1", func(t *expr.Task) error {
	a, b, product := tiles.Values[float64](t.Args[0]), tiles.Values[float64](t.Args[1]), make([]float64, side*side)
	for i := range product {
		for k := range side {
			product[i] += a[i/side*side+k] * b[k*side+i%side]
		}
	}
	return t.Emit(block(t.Index[0], t.Index[1]), tiles.Wrap(product, side, side))
})

func ExampleLoop() {
	a, b := expr.Count(tiles.Float64, 2, 4), expr.Count(tiles.Float64, 4, 4)
	blocks := func(index []int) []tiles.Extent {
		i, j, k := index[0], index[1], index[2]
		return []tiles.Extent{block(i, k), block(k, j)}
	}
	product := expr.Target{DType: tiles.Float64, Shape: []int{2, 4}, Reduce: sum}
	show(expr.Loop(tiles.Whole(1, 2, 2), []expr.Array{a, b}, blocks, multiplyBlocks, product))
	// Output: [56 62 68 74 152 174 196 218]
}

var forwardSolve = expr.Primitive{
	Args: []string{"lower", "right"},
	Like: func(args ...expr.Array) expr.Array { return args[1] },
	Func: expr.Register("forward-solve", "1", func(t *expr.Task) error {
		lower, x := tiles.Values[float64](t.Arg("lower")), tiles.Values[float64](t.Out)
		for i, rest := range tiles.Values[float64](t.Arg("right")) {
			for j := range i {
				rest -= lower[i*len(x)+j] * x[j]
			}
			x[i] = rest / lower[i*len(x)+i]
		}
		return nil
	}),
}

func ExamplePrimitive() {
	lower := expr.FromSlice([]float64{2, 0, 1, 4}, 2, 2)
	show(forwardSolve.Apply(lower, expr.FromSlice([]float64{6, 11})))
	// Output: [3 2]
}

func ExampleArray_TilesLike() {
	images := expr.Zeros(tiles.Float32, 1000, 600).Retile(250, 200)
	fmt.Println(images.TilesLike(500, 300))
	// Output: [125 100] <nil>
}
