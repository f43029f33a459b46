package tiles_test

import (
	"errors"
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/troupe-array/troupe/tiles"
)

func ExampleFromMatrix() {
	m := mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9})
	d := tiles.FromMatrix(m.Slice(0, 2, 0, 3).T())
	fmt.Println(d.Shape(), tiles.Values[float64](d))
	// Output: [3 2] [1 4 2 5 3 6]
}

func ExampleDense_Matrix() {
	m, err := tiles.Wrap([]int32{1, 2, 3, 4, 5, 6}, 2, 3).Matrix()
	fmt.Println(mat.Formatted(m), err)
	// Output:
	// ⎡1  2  3⎤
	// ⎣4  5  6⎦ <nil>
}

func TestTheEdgesOfMatrices(t *testing.T) {
	for _, tc := range []struct {
		d             *tiles.Dense
		rows, columns int
		err           error
	}{
		{d: tiles.NewDense(tiles.Bool, 3), rows: 3, columns: 1},
		{d: tiles.NewDense(tiles.Float32, 0, 3)},
		{d: tiles.FromMatrix(&mat.Dense{})},
		{d: tiles.NewDense(tiles.Float64), err: tiles.ErrValue},
		{d: tiles.NewDense(tiles.Float64, 2, 2, 2), err: tiles.ErrValue},
		{d: tiles.NewDense(tiles.Complex128, 2, 2), err: tiles.ErrType},
	} {
		var rows, columns int
		m, err := tc.d.Matrix()
		if err == nil {
			rows, columns = m.Dims()
		}
		if !errors.Is(err, tc.err) || rows != tc.rows || columns != tc.columns {
			t.Errorf("%v%v gave %d×%d and error %v, want %d×%d and %v", tc.d.DType(), tc.d.Shape(), rows, columns, err, tc.rows, tc.columns, tc.err)
		}
	}
}
