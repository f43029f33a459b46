package sim_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// A scene is a job, and a runtime that makes it cross many tiles.
type scene struct {
	name    string
	runtime actors.Config
	job     sim.Job
}

func normal(seed uint64, shape ...int) expr.Array {
	return expr.NewRandom(seed).Normal(tiles.Float64, shape...)
}

func glom(arrays ...expr.Array) sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) error {
		_, err := rt.GlomAll(ctx, arrays...)
		return err
	}
}

func standardized(x expr.Array) expr.Array { return x.Sub(x.Mean(0)).Div(x.Std(0)) }

func scenes(t testing.TB) []scene {
	x, square, large := normal(1, 40, 6), normal(2, 16, 16), normal(3, 192, 192)
	picks := expr.NewRandom(4).Integers(tiles.Int64, expr.Int(0), expr.Int(40), 25)
	return append([]scene{
		{"covariance", actors.Config{Tile: 256}, glom(standardized(x).T().Dot(standardized(x)))},
		{"transpose", actors.Config{Tile: 128, Workers: 5}, glom(square.Div(square.Sum(0)).T().Add(square), square.Max())},
		{"product", actors.Config{Tile: 256, Workers: 4}, glom(square.Dot(square).Dot(square.T()))},
		{"scan and gather", actors.Config{Tile: 256, Workers: 2}, glom(x.CumSum(0).Take(picks, 0), x.Index(x.Gt(expr.Int(1))))},
		{"reduction", actors.Config{Tile: 256}, glom(normal(6, 500).Exp().Prod())},
		{"one worker", actors.Config{Tile: 256, Workers: 1}, glom(standardized(x))},
		{"spill", actors.Config{Memory: 192 << 10, Workers: 2}, spill(large)},
		{"short loop", actors.Config{Tile: 512}, loop(x, 4)},
		{"long loop", actors.Config{Tile: 1024}, loop(x, 20)},
		{"files", actors.Config{Tile: 256}, saveAndLoad(filepath.Join(t.TempDir(), "x.npy"), standardized(x))},
		{"long tasks", actors.Config{Tile: 64 << 10}, longTasks()},
		{"many at once", actors.Config{Tile: 512}, overlap(x)},
	}, largeScenes(t)...)
}

// longTasks has tasks that begin one by one, so that some are left to take over, and keeps what they make.
func longTasks() sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) error {
		x := normal(7, 48<<10, 8).Exp()
		kept, err := rt.Force(ctx, x.Sub(x.Mean(0)))
		if err != nil {
			return err
		}
		return glom(kept.Mul(kept.Roll(1000, 0)).Sum(0))(ctx, rt)
	}
}

// spill keeps more than the budget holds.
func spill(x expr.Array) sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) error {
		kept, err := rt.ForceAll(ctx, x.Exp(), x.Abs())
		if err != nil {
			return err
		}
		return glom(kept[0].Div(kept[1].Sum(0)).T().Add(kept[1]).Sum(1))(ctx, rt)
	}
}

// loop forces two arrays that depend on each other, and releases their predecessors.
func loop(start expr.Array, steps int) sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) (err error) {
		x, v := start, start.Neg()
		for range steps {
			oldX, oldV := x, v
			if v, err = rt.Force(ctx, v.Sub(x.Roll(7, 0).Div(expr.Int(8)))); err != nil {
				return err
			}
			if x, err = rt.Force(ctx, x.Add(v.Div(expr.Int(8)))); err != nil {
				return err
			}
			rt.Release(oldX, oldV)
			if _, err = rt.Glom(ctx, x.Sum()); err != nil {
				return err
			}
		}
		return glom(x, v)(ctx, rt)
	}
}

func saveAndLoad(path string, x expr.Array) sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) error {
		if err := rt.Save(ctx, path, x, format.SaveOptions{}); err != nil {
			return err
		}
		return glom(expr.Load(path).Exp().Sum(0))(ctx, rt)
	}
}

// overlap runs jobs at once on one kept array, one of which is cancelled and one of which fails.
func overlap(x expr.Array) sim.Job {
	return func(ctx context.Context, rt *actors.Runtime) error {
		kept, err := rt.Force(ctx, x.Exp())
		if err != nil {
			return err
		}
		endless := rt.Submit(ctx, normal(5, 1<<14).Sum())
		failing := rt.Submit(ctx, kept.Take(kept.ArgMax(0).Add(expr.Int(1000)), 0))
		first, second := rt.Submit(ctx, kept.Sum(0)), rt.Submit(ctx, standardized(kept))
		endless.Cancel()
		if _, err := failing.Wait(ctx); !errors.Is(err, tiles.ErrIndex) {
			return errors.Join(errors.New("an index out of bounds gave no IndexError"), err)
		}
		_, firstErr := first.Wait(ctx)
		_, secondErr := second.Wait(ctx)
		return errors.Join(firstErr, secondErr)
	}
}
