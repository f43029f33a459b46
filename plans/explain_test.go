package plans_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

var update = flag.Bool("update", false, "rewrite the recorded plans")

// pretender keeps arrays without computing them.
type pretender struct{ last plans.Handle }

func (*pretender) Release(...plans.Handle) {}

func (p *pretender) Execute(_ context.Context, plan *plans.Plan) ([]plans.Result, error) {
	if _, err := tiles.Compile(plan.Program); err != nil {
		return nil, err
	}
	results := make([]plans.Result, len(plan.Deliveries))
	for i := range results {
		p.last++
		results[i].Handle = p.last
	}
	return results, nil
}

// input makes a kept array.
type input func(dtype tiles.DType, shape ...int) expr.Array

func planOf(tb testing.TB, options plans.Options, build func(input) expr.Array) (*plans.Plan, error) {
	tb.Helper()
	var last *plans.Plan
	options.Observe = func(p *plans.Plan) { last = p }
	planner, err := plans.NewPlanner(&pretender{}, options)
	if err != nil {
		tb.Fatal(err)
	}
	_, err = planner.Force(tb.Context(), build(func(dtype tiles.DType, shape ...int) expr.Array {
		kept, err := planner.Force(tb.Context(), expr.Ones(dtype, shape...))
		if err != nil {
			tb.Fatal(err)
		}
		return kept[0]
	}))
	return last, err
}

func explained(t *testing.T, options plans.Options, format string, build func(input) expr.Array) string {
	t.Helper()
	plan, err := planOf(t, options, build)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := plan.Explain(&text, format); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func standardise(in input) expr.Array {
	x := in(tiles.Float64, 1<<19, 64)
	return x.Sub(x.Mean(0)).Div(x.Std(0))
}

func kmeans(in input) expr.Array {
	x, centres := in(tiles.Float32, 1_000_000, 32), in(tiles.Float32, 64, 32)
	nearest := centres.Mul(centres).Sum(1).Sub(x.MatMul(centres.T().Mul(expr.Int(2)))).ArgMin(1)
	member := nearest.ExpandDims(1).Eq(expr.Arange(tiles.Int64, 0, 64, 1)).AsType(tiles.Float32)
	return member.T().MatMul(x).Div(member.Sum(0).ExpandDims(1))
}

func logistic(in input) expr.Array {
	x, y, w := in(tiles.Float32, 2_000_000, 64), in(tiles.Float32, 2_000_000), in(tiles.Float32, 64)
	one := expr.Int(1)
	return w.Sub(one.Div(one.Add(x.MatMul(w).Neg().Exp())).Sub(y).MatMul(x))
}

func jacobi(in input) expr.Array {
	u := in(tiles.Float64, 4096, 4096)
	inner, before, after := expr.Range(1, -1), expr.Range(0, -2), expr.Range(2, expr.Omitted)
	for range 20 {
		sum := u.Index(before, inner).Add(u.Index(after, inner)).Add(u.Index(inner, before)).Add(u.Index(inner, after))
		u = u.Set(sum.Mul(expr.Float(0.25)), inner, inner)
	}
	return u
}

func product(in input) expr.Array {
	return in(tiles.Float32, 4096, 4096).MatMul(in(tiles.Float32, 4096, 4096).T())
}

func transpose(in input) expr.Array {
	x := in(tiles.Float64, 16384, 16384)
	return x.Div(x.Sum(0)).T().Add(x)
}

func convolution(in input) expr.Array {
	return in(tiles.Float32, 32, 64, 56, 56).Stencil(in(tiles.Float32, 64, 64, 3, 3), 1, "same").Maximum(expr.Int(0)).MaxPool(2, 2)
}

func neighbours(in input) expr.Array {
	difference := in(tiles.Float64, 5000, 1, 16).Sub(in(tiles.Float64, 20000, 16))
	return difference.Mul(difference).Sum(2).ArgMin(1)
}

// batch takes its rows from the tiles as they lie.
func batch(in input) expr.Array {
	return in(tiles.Float64, 30000, 512).Take(in(tiles.Int64, 4096), 0)
}

// flatten keeps its blocks wide, though the merged rows are long.
func flatten(in input) expr.Array {
	return in(tiles.Float64, 4, 8192, 512).Reshape(-1, 512).Mul(expr.Int(2))
}

// stack takes several thin tiles a task, so that its partial results are few.
func stack(in input) expr.Array { return in(tiles.Float64, 64, 512, 512).Mean(0) }

func TestRecordedPlans(t *testing.T) {
	places := regexp.MustCompile(`(?m)^  from .*\n`)
	for _, tc := range []struct {
		name    string
		options plans.Options
		build   func(input) expr.Array
	}{
		{"standardise", plans.Options{}, standardise},
		{"kmeans", plans.Options{}, kmeans},
		{"logistic", plans.Options{}, logistic},
		{"jacobi", plans.Options{}, jacobi},
		{"product", plans.Options{}, product},
		{"convolution", plans.Options{}, convolution},
		{"neighbours", plans.Options{}, neighbours},
		{"batch", plans.Options{}, batch},
		{"flatten", plans.Options{}, flatten},
		{"stack", plans.Options{}, stack},
		{"transpose", plans.Options{Memory: 128 << 20}, transpose},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, path := places.ReplaceAllString(explained(t, tc.options, "text", tc.build), ""), filepath.Join("testdata", tc.name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the plan has changed; review this, then run go test -update:\n%s", diff)
			}
		})
	}
}

func TestExplainAsJSONAndDOT(t *testing.T) {
	var plan struct {
		Nodes []struct {
			Label  string
			Places []string
		}
		Peak    int64 `json:"peak_bytes"`
		Traffic int64 `json:"traffic_bytes"`
	}
	if err := json.Unmarshal([]byte(explained(t, plans.Options{}, "json", standardise)), &plan); err != nil {
		t.Fatal(err)
	}
	const array = 256 << 20
	last := plan.Nodes[len(plan.Nodes)-1]
	if plan.Peak < 2*array || plan.Peak > 3*array || plan.Traffic < 2*array || !strings.HasPrefix(last.Places[0], "explain_test.go:") {
		t.Errorf("got %+v, want two arrays held and two passes, with places", plan)
	}
	if dot := explained(t, plans.Options{}, "dot", standardise); !strings.HasPrefix(dot, "digraph") || !strings.Contains(dot, "n0 -> n1;") {
		t.Errorf("not a graph with edges:\n%s", dot)
	}
}

func TestWhatCannotFitIsRefusedWithBothSizes(t *testing.T) {
	_, err := planOf(t, plans.Options{Memory: 1 << 20}, func(in input) expr.Array {
		return in(tiles.Float64, 1024, 1024).Retile(1024, 1024)
	})
	if !errors.Is(err, plans.ErrMemoryLimit) || !regexp.MustCompile(`explain_test.go:.*needs 1\d MiB.*is 1.0 MiB.*--memory`).MatchString(err.Error()) {
		t.Errorf("got %v, want a refusal with the place, both sizes and the remedy", err)
	}
}

func BenchmarkPlanThousandNodes(b *testing.B) {
	for b.Loop() {
		_, err := planOf(b, plans.Options{}, func(in input) expr.Array {
			x, y := in(tiles.Float64, 8192, 8192), in(tiles.Float64, 8192, 8192)
			for range 200 {
				x, y = y.T().Sub(x.Sum(0)), x.MatMul(y)
			}
			return x.Add(y)
		})
		if err != nil {
			b.Fatal(err)
		}
	}
}
