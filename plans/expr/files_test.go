package expr_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// stored is x as it is read from a file.
func stored(t *testing.T, name string, x expr.Array, options format.SaveOptions) expr.Array {
	planner, _ := plantest.New(t, plans.Options{})
	path := filepath.Join(t.TempDir(), name)
	if err := planner.Save(t.Context(), path, x, options); err != nil {
		t.Fatal(err)
	}
	return expr.Load(path)
}

func counting(from int, shape ...int) expr.Array {
	return expr.Arange(tiles.Int32, from, from+tiles.Whole(shape...).Size(), 1).Reshape(shape...)
}

// checkPlanes compares what is computed from two arrays of three axes.
func checkPlanes(t *testing.T, got, want expr.Array) {
	t.Helper()
	for _, f := range []func(expr.Array) expr.Array{
		func(x expr.Array) expr.Array { return x },
		func(x expr.Array) expr.Array { return x.Sum() },
		func(x expr.Array) expr.Array { return x.Max(2).Sub(x.Min(0).Sum()) },
		func(x expr.Array) expr.Array { return x.Mul(x.Sum(0)).Sum(1) },
		func(x expr.Array) expr.Array { return expr.Apply("remainder", x, expr.Int(7)).ArgMax(1, 2) },
		func(x expr.Array) expr.Array { return x.Index(expr.Slice(3, 0, -2), expr.Int(1)).Neg() },
	} {
		checkSame(t, f(got), f(want))
	}
}

func TestManyFilesAreOneSource(t *testing.T) {
	dark := counting(0, 3, 1)
	for _, extension := range []string{"npy", "nii", "zarr"} {
		var files, values []expr.Array
		for i := range 9 {
			values = append(values, counting(20*i, 4, 3, 2))
			files = append(files, stored(t, "a."+extension, values[i], format.SaveOptions{}))
		}
		for name, part := range map[string]func(expr.Array) expr.Array{
			"plane": func(x expr.Array) expr.Array { return x.Index(expr.Whole(), expr.Range(1, 3), expr.Int(1)) },
			"steps": func(x expr.Array) expr.Array { return x.Sub(dark).Mul(expr.Int(3)).Index(expr.Ellipsis(), expr.Int(0)) },
			"whole": func(x expr.Array) expr.Array { return x },
		} {
			for axis := range 3 {
				t.Run(fmt.Sprint(extension, name, axis), func(t *testing.T) {
					join := func(arrays []expr.Array) expr.Array {
						parts := make([]expr.Array, len(arrays))
						for i, x := range arrays {
							parts[i] = part(x)
						}
						if name == "whole" {
							return expr.Concatenate(axis, parts...)
						}
						return expr.Stack(axis, parts...)
					}
					checkPlanes(t, join(files), join(values))
					checkSame(t, join(append(values[:1:1], files...)), join(append(values[:1:1], values...)))
					sources := 0
					observe := func(p *plans.Plan) { sources = len(p.Sources) }
					if _, err := plantest.Glom(t, plans.Options{Tile: 64, Observe: observe}, join(files)); err != nil || sources != 1 {
						t.Errorf("the plan has %d sources, and the error %v", sources, err)
					}
				})
			}
		}
	}
}

func TestAwkwardChunks(t *testing.T) {
	x := counting(0, 5, 4, 6)
	checkPlanes(t, stored(t, "a.zarr", x, format.SaveOptions{Chunks: []int{3, -1, 1}}), x)

	for _, depth := range []int{1, 3} {
		path := filepath.Join(t.TempDir(), "a.zarr")
		target, err := format.Create(path, tiles.Uint8, []int{300, 300, 120}, format.SaveOptions{Chunks: []int{-1, -1, depth}})
		if err != nil || target.Commit() != nil {
			t.Fatal(err)
		}
		if sum, err := plantest.Glom(t, plans.Options{Memory: 8 << 20}, expr.Load(path).Max(2).Sum()); err != nil || sum.Float64(0) != 0 {
			t.Errorf("chunks of depth %d give %v, %v", depth, sum, err)
		}
	}
}
