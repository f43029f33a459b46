package plans_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

func TestPreparedJobPlansAgainOnlyWhenItMust(t *testing.T) {
	for _, tc := range []struct {
		name   string
		gather func(data, total expr.Array) expr.Array
		data   [][]int64
		want   []int64
		builds int
	}{
		{"one shape", func(_, total expr.Array) expr.Array { return total }, [][]int64{{1, 2}, {3, 4}, {5, 6}}, []int64{3, 10, 21}, 1},
		{"two shapes", func(_, total expr.Array) expr.Array { return total }, [][]int64{{1, 2}, {3}, {5}}, []int64{3, 6, 11}, 2},
		{
			"a plan that depends on the values",
			func(data, _ expr.Array) expr.Array { return data.Index(data.Gt(expr.Int(1))).Sum() },
			[][]int64{{1, 2}, {3, 4}, {0, 1}}, []int64{2, 7, 0}, 3,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			planner, executor := plantest.New(t, plans.Options{})
			builds := 0
			job := planner.Prepare(func(data, state []expr.Array) (gather, keep []expr.Array, err error) {
				builds++
				total := state[0].Add(data[0].Sum())
				return []expr.Array{tc.gather(data[0], total)}, []expr.Array{total}, nil
			})
			state, err := planner.Force(t.Context(), expr.Zeros(tiles.Int64))
			if err != nil {
				t.Fatal(err)
			}
			var got []int64
			for _, data := range tc.data {
				var values []*tiles.Dense
				before := state
				if values, state, err = job.Run(t.Context(), []*tiles.Dense{tiles.Wrap(data, len(data))}, before); err != nil {
					t.Fatal(err)
				}
				planner.Release(before...)
				got = append(got, values[0].Int64(0))
			}
			if !slices.Equal(got, tc.want) || builds != tc.builds {
				t.Errorf("got %v from %d builds, want %v from %d", got, builds, tc.want, tc.builds)
			}
			if _, _, err := job.Run(t.Context(), nil, []expr.Array{expr.Int(1)}); !errors.Is(err, tiles.ErrValue) {
				t.Errorf("state that is not forced: %v", err)
			}
			if planner.Release(state...); tc.builds < 3 && executor.Kept() > 0 {
				t.Errorf("%d arrays are still kept", executor.Kept())
			}
		})
	}
}

func TestAStepMayCaptureItsFirstState(t *testing.T) {
	planner, _ := plantest.New(t, plans.Options{})
	state, err := planner.Force(t.Context(), expr.Count(tiles.Float64, 2))
	if err != nil {
		t.Fatal(err)
	}
	first := state[0]
	job := planner.Prepare(func(_, state []expr.Array) (gather, keep []expr.Array, err error) {
		return nil, []expr.Array{state[0].Add(first)}, nil
	})
	for range 3 {
		if _, state, err = job.Run(t.Context(), nil, state); err != nil {
			t.Fatal(err)
		}
	}
	if got := glom(t, planner, state[0].Sum()); got[0] != 4 {
		t.Errorf("adding [0 1] to itself three times sums to %v, want 4", got)
	}
}
