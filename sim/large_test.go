package sim_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// largeScenes take the paths of arrays that are many tiles large, with tiles so small that they take little time.
func largeScenes(t testing.TB) []scene {
	dir := t.TempDir()
	rt, err := actors.Start(actors.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()
	saved := func(name string, x expr.Array, chunks ...int) expr.Array {
		if err := rt.Save(t.Context(), filepath.Join(dir, name), x, format.SaveOptions{Chunks: chunks}); err != nil {
			t.Fatal(err)
		}
		return expr.Load(filepath.Join(dir, name))
	}
	frames := make([]expr.Array, 12)
	for i := range frames {
		frames[i] = saved(fmt.Sprint(i, ".npy"), normal(uint64(i), 4, 8)).Abs()
	}
	stack, days := expr.Stack(2, frames...), saved("days.npy", normal(1, 24, 32))
	planes, trace := saved("planes.zarr", normal(2, 8, 16, 12), 8, 16, 1), normal(3, 640)
	ids := trace.Mul(expr.Int(3)).AsType(tiles.Int64)
	values, first, _, counts := ids.Unique(expr.UniqueOptions{})
	long := expr.Count(tiles.Float64, 640)
	_, s, vt := normal(4, 4, 64).SVD(false)
	// Under this budget, the positions take two routes in a row.
	mixed, tight := expr.Count(tiles.Int64, 640).Mul(expr.Int(277)).Mod(expr.Int(640)), actors.Config{Memory: 16 << 10, Workers: 2}
	descending := expr.Count(tiles.Int64, 640).Flip()
	return []scene{
		{"shuffle", tight, glom(normal(7, 1280).Take(mixed.Mul(expr.Int(2)), 0))},
		{"shuffle in parts", tight, glom(trace.Take(mixed, 0))},
		{"rows in parts", tight, glom(normal(6, 60, 16).Take(mixed.Index(expr.Range(0, 60)).Mod(expr.Int(60)), 0))},
		{"scatter", tight, glom(trace.Set(trace.Neg(), mixed))},
		{"crowded picks", tight, glom(normal(7, 1280).Take(descending.Mul(expr.Int(2)), 0), trace.Update("add", long, descending))},
		{"repeated files", actors.Config{Tile: 512}, glom(expr.Stack(0, slices.Repeat(frames[:2], 5)...).Mean(0))},
		{"many files", actors.Config{Tile: 512}, glom(stack.Mean(2), stack.Index(expr.Ellipsis(), expr.Int(7)))},
		{"groups of rows", actors.Config{Tile: 1024}, glom(lessGroupMeans(days, 3).Max(0))},
		{"groups by label", actors.Config{Tile: 1024, Workers: 2}, byLabel(trace, ids.Mod(expr.Int(4)), 4)},
		{"patches", actors.Config{Tile: 1024}, glom(patched(days).Sum(0))},
		{"planes", actors.Config{Memory: 32 << 10, Tile: 512, Workers: 2}, glom(planes.Sum(2))},
		{"sets", actors.Config{Tile: 1024}, glom(values, first, counts, ids.IsIn(ids.Index(expr.Range(0, 10))))},
		{"lookups", actors.Config{Memory: 32 << 10, Workers: 2}, glom(long.Mul(expr.Float(0.7)).Interp(long, trace, expr.Int(0), expr.Int(0)))},
		{"long windows", actors.Config{Tile: 2048}, glom(trace.Windows(130, 0).Mean(1), trace.UniformFilter([]int{101}, expr.FilterOptions{}))},
		{"long kernel", actors.Config{Tile: 2048}, glom(trace.FFTConvolve(normal(5, 40), expr.ConvolveOptions{}))},
		{"thin svd", actors.Config{Tile: 512}, glom(s, vt)},
	}
}

// lessGroupMeans takes from each row the mean of its group, in place.
func lessGroupMeans(x expr.Array, groups int) expr.Array {
	for g := range groups {
		rows := expr.Count(tiles.Int64, 24).Mod(expr.Int(groups)).Eq(expr.Int(g))
		x = x.Set(x.Index(rows).Sub(x.Index(rows).Mean(0)), rows)
	}
	return x
}

// byLabel picks each group as an interpreter does.
func byLabel(x, labels expr.Array, groups int) sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) error {
		means := make([]expr.Array, groups)
		for g := range means {
			picked := x.Index(labels.Eq(expr.Int(g)))
			if err := rt.Anticipate(ctx, nil, picked); err != nil {
				return err
			}
			means[g] = picked.Mean()
		}
		return glom(means...)(ctx, rt)
	}
}

func patched(x expr.Array) expr.Array {
	for row := range 9 {
		rows := expr.Range(row, row+2)
		x = x.Set(x.Index(rows).Div(x.Index(rows).Max()), rows)
	}
	return x
}
