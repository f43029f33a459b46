package expr_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func ExampleLinspace() {
	showAll(expr.Arange(tiles.Int64, 1, 7, 2), expr.Linspace(expr.Int(0), expr.Int(1), 3, true), expr.Geomspace(1, 100, 3, expr.GeomspaceOptions{}))
	showAll(expr.Full(expr.Int(7), 2), expr.Ones(tiles.Int8, 2).FullLike(expr.Int(3)), expr.Eye(tiles.Bool, 2, 2, 0))
	// Output:
	// [1 3 5] [0 0.5 1] [1 10 100]
	// [7 7] [3 3] [1 0 0 1]
}

func ExampleMeshGrid() {
	showAll(expr.MeshGrid(false, reals(1, 2), reals(10, 20))...)
	open := expr.OpenGrid(reals(1, 2), reals(10, 20))
	showAll(open[0].Add(open[1]))
	// Output:
	// [1 1 2 2] [10 20 10 20]
	// [11 21 12 22]
}

func ExampleArray_Reshape() {
	x := expr.Count(tiles.Int32, 6).Reshape(2, 1, 3)
	fmt.Println(must(x.Squeeze().Shape()), must(x.ExpandDims(0).Shape()), must(x.Ravel().Size()), must(x.DType()))
	fmt.Println(must(x.Transpose(1, 0, 2).Shape()), must(x.SwapAxes(1, 2).Shape()), must(x.MoveAxes([]int{0}, []int{-1}).Shape()))
	// Output:
	// [2 3] [1 2 1 3] 6 int32
	// [1 2 3] [2 3 1] [1 3 2]
}

func ExampleArray_Rot90() {
	x := reals(1, 2, 3, 4).Reshape(2, 2)
	showAll(x.Rot90(1, 0, 1), x.Flip(0), x.Roll(1, 1))
	// Output: [2 4 1 3] [3 4 1 2] [2 1 4 3]
}

func ExampleArray_Diagonal() {
	x := reals(1, 2, 3, 4).Reshape(2, 2)
	showAll(x.Diagonal(0, 0, 1), x.Trace(0, 0, 1), reals(5, 6).Diag(0))
	showAll(x.Triu(0), x.Tril(0), x.FillDiagonal(expr.Int(9)))
	// Output:
	// [1 4] [5] [5 0 0 6]
	// [1 2 0 4] [1 0 3 4] [9 2 3 9]
}

func ExampleBlock() {
	a, b := reals(1, 2), reals(3, 4)
	showAll(expr.Concatenate(0, a, b), expr.HStack(a, b), expr.VStack(a, b))
	showAll(expr.Stack(1, a, b), expr.ColumnStack(a, b))
	showAll(expr.Block(2, expr.Block(1, a, expr.Int(0)), expr.Block(1, expr.Int(0), b)))
	// Output:
	// [1 2 3 4] [1 2 3 4] [1 2 3 4]
	// [1 3 2 4] [1 3 2 4]
	// [1 2 0 0 3 4]
}

func ExampleArray_Split() {
	showAll(reals(1, 2, 3, 4).Split(2, 0)...)
	showAll(reals(1, 2, 3, 4).SplitAt([]int{1}, 0)...)
	// Output:
	// [1 2] [3 4]
	// [1] [2 3 4]
}

func ExampleArray_Resize() {
	x := reals(1, 2)
	showAll(x.Resize(5), x.Tile(2), x.Repeat(expr.Int(2), 0), x.BroadcastTo(2, 2))
	showAll(x.Pad([][2]int{{1, 2}}, "edge", expr.Array{}), x.Extend(expr.Int(0), reals(8, 9), 0))
	// Output:
	// [1 2 1 2 1] [1 2 1 2] [1 1 2 2] [1 2 1 2]
	// [1 1 2 2 2] [0 1 2 8 9]
}

func ExampleArray_Insert() {
	x := reals(1, 2, 3)
	showAll(x.Insert(1, reals(8, 9), 0), x.InsertEach(integers(3, -3), reals(8, 9), 0))
	showAll(x.Delete(expr.Int(1), 0), x.Delete(expr.Range(0, 2), 0))
	// Output:
	// [1 8 9 2 3] [9 1 2 3 8]
	// [1 3] [3]
}

func ExampleArray_Take() {
	x := reals(10, 20, 30)
	showAll(x.Take(integers(2, 0), 0), x.TakeWith(integers(4, 5), 0, "wrap"), x.TakeAlongAxis(integers(1), 0))
	// Output: [30 10] [20 30] [20]
}

func ExampleArray_Place() {
	x, mask, values := expr.Zeros(tiles.Float64, 4), reals(0, 1, 1, 1), reals(7, 8)
	showAll(x.Place(mask, values), x.PutMask(mask, values), x.PutAlongAxis(integers(3, 0), values, 0))
	showAll(x.Set(values, integers(1, 1)), x.Update("add", values, integers(1, 1)))
	// Output:
	// [0 7 8 7] [0 8 7 8] [8 0 0 7]
	// [0 8 0 0] [0 15 0 0]
}

func ExampleArray_Nonzero() {
	x := reals(0, 5, 0, 7, 0)
	showAll(x.Nonzero()[0], x.ArgWhere(), x.NonzeroSpan())
	// Output: [1 3] [1 3] [1 4]
}

func ExampleRavelIndex() {
	flat := expr.RavelIndex([]expr.Array{integers(0, 2), integers(1, 3)}, []int{3, 4}, expr.RavelOptions{})
	showAll(flat)
	showAll(flat.UnravelIndex(3, 4)...)
	// Output:
	// [1 11]
	// [0 2] [1 3]
}

func ExampleArray_PackBits() {
	packed := integers(1, 0, 1).PackBits(0)
	showAll(packed, packed.UnpackBits(0))
	// Output: [160] [1 0 1 0 0 0 0 0]
}

func ExampleSelect() {
	x := reals(-2, 1, 5)
	low, high := x.Lt(expr.Int(0)), x.Gt(expr.Int(3))
	showAll(expr.Where(low, expr.Int(0), x), expr.Select([]expr.Array{low, high}, []expr.Array{x.Neg(), expr.Int(3)}, x))
	showAll(integers(1, 0, 1).Choose(x, expr.Int(9)))
	// Output:
	// [0 1 5] [2 1 3]
	// [9 1 9]
}

func ExampleArray_Piecewise() {
	x := reals(-2, 4, 9)
	showAll(x.Piecewise([]expr.Array{x.Lt(expr.Int(0))}, expr.Array.Neg, expr.Array.Sqrt))
	// Output: [2 2 3]
}

func ExampleArray_Retile() {
	showAll(reals(1, 2, 3, 4).Retile(2).Checkpoint().Sum())
	// Output: [10]
}

func ExampleLoadWith() {
	dir := must(os.MkdirTemp("", "table"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "table.csv")
	if err := os.WriteFile(path, []byte("1,2\n3,4\n"), 0o600); err != nil {
		panic(err)
	}
	showAll(expr.LoadWith(path, format.Options{}).Sum(0))
	// Output: [4 6]
}
