package actors_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// evaluateEveryWay gives the error of each method that evaluates an array.
func evaluateEveryWay(ctx context.Context, t *testing.T, rt *actors.Runtime, a expr.Array) map[string]error {
	errs := map[string]error{"Save": rt.Save(ctx, filepath.Join(t.TempDir(), "a.npy"), a, format.SaveOptions{})}
	_, errs["Glom"] = rt.Glom(ctx, a)
	_, errs["Force"] = rt.Force(ctx, a)
	_, errs["Plan"] = rt.Plan(ctx, a)
	_, errs["Settle"] = rt.Settle(ctx, nil, a)
	_, errs["Submit"] = rt.Submit(ctx, a).Wait(t.Context())
	step := func(_, _ []expr.Array) (gather, keep []expr.Array, err error) { return []expr.Array{a}, nil, nil }
	_, _, errs["Prepare"] = rt.Prepare(step).Run(ctx, nil, nil)
	return errs
}

func TestMistakesAreErrors(t *testing.T) {
	rt, closed, x := start(t, actors.Config{}), start(t, actors.Config{}), normal(1, 4)
	check(t, closed.Close())
	var noContext context.Context
	others := map[string]error{
		"nil target":              rt.Write(t.Context(), []*format.Target{nil}, []expr.Array{x}),
		"Shutdown of nil context": rt.Shutdown(noContext),
	}
	_, others["Wait of nil context"] = rt.Submit(t.Context(), x).Wait(noContext)
	_, _, others["nil step"] = rt.Prepare(nil).Run(t.Context(), nil, nil)
	_, _, others["nil data"] = rt.Prepare(nil).Run(t.Context(), []*tiles.Dense{nil}, nil)
	for mistake, errs := range map[string]map[string]error{
		"nil context":    evaluateEveryWay(noContext, t, rt, x),
		"zero Array":     evaluateEveryWay(t.Context(), t, rt, expr.Array{}),
		"closed runtime": evaluateEveryWay(t.Context(), t, closed, x),
		"other":          others,
	} {
		for call, err := range errs {
			if err == nil || errors.Is(err, actors.ErrPanic) {
				t.Errorf("%s, %s: got %v, want a refusal", mistake, call, err)
			}
		}
	}
	closed.Release(x, expr.Array{})
	glom(t, rt, x)
}

func TestAPanicWhilePlanningFailsOnlyItsCall(t *testing.T) {
	broken := true
	rt := start(t, actors.Config{Passes: []plans.Pass{{Name: "mine", Rewrite: func(results []expr.Array) []expr.Array {
		if broken {
			panic("a broken pass")
		}
		return results
	}}}})
	for call, err := range evaluateEveryWay(t.Context(), t, rt, normal(1, 4)) {
		if !errors.Is(err, actors.ErrPanic) || !strings.Contains(err.Error(), "misuse_test.go:") {
			t.Errorf("%s: got %v, want ErrPanic with its line", call, err)
		}
	}
	broken = false
	glom(t, rt, normal(1, 4))
}
