package shard_test

import (
	"math"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

const hidden, inner = 6, 7

// input has three texts of five positions.
var input = expr.NewRandom(1).Normal(tiles.Float32, 3, 5, hidden)

func linear(random *expr.Random, name string, out, in int) *shard.Module {
	return &shard.Module{Name: name, Forward: shard.Linear, Params: map[string]expr.Array{
		"weight": random.Normal(tiles.Float32, out, in), "bias": random.Normal(tiles.Float32, out),
	}}
}

// tree is a user's own model: a projection, a residual block with a fused MLP, and a head.
func tree() *shard.Module {
	random := expr.NewRandom(2)
	norm := &shard.Module{
		Name: "norm", Params: map[string]expr.Array{"weight": random.Normal(tiles.Float32, hidden)},
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array { return []expr.Array{in[0].Mul(s.Param("weight"))} },
	}
	mlp := &shard.Module{
		Name: "mlp", Attrs: map[string]int{"width": inner, "head_dim": 2},
		Children: []*shard.Module{linear(random, "gate_up_proj", 2*inner, hidden), linear(random, "down_proj", hidden, inner)},
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			halves := s.Call("gate_up_proj", in...)[0].Split(2, -1)
			return s.Call("down_proj", expr.Apply("tanh", halves[0]).Mul(halves[1]))
		},
	}
	block := &shard.Module{
		Name: "block", Children: []*shard.Module{norm, mlp},
		Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
			return []expr.Array{in[0].Add(s.Call("mlp", s.Call("norm", in...)...)[0])}
		},
	}
	entry := &shard.Module{Name: "entry", Children: []*shard.Module{linear(random, "fc1", 4, hidden), linear(random, "fc2", hidden, 4)}}
	return &shard.Module{Children: []*shard.Module{entry, {Name: "relay"}, block, linear(random, "lm_head", 5, hidden)}}
}

// derive plans the tree, whose first boundary takes the root's input, with more overrides from JSON.
func derive(t *testing.T, options shard.Options, overrides string) (*shard.Plan, error) {
	t.Helper()
	parsed, err := shard.ParseOverrides([]byte("{" + overrides + "}"))
	if err != nil {
		return nil, err
	}
	entry := shard.Override{Module: "entry", Spec: shard.Spec{InSrc: map[string]shard.Layout{"hidden_states": nil}}}
	options.Overrides, options.Example = slices.Concat([]shard.Override{entry}, parsed), []expr.Array{input}
	return shard.Derive(tree(), options)
}

func mustDerive(t *testing.T, options shard.Options, overrides string) *shard.Plan {
	t.Helper()
	plan, err := derive(t, options, overrides)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// run evaluates a pass over the input, and gives validation's verdict.
func run(t *testing.T, plan *shard.Plan) (*tiles.Dense, error) {
	t.Helper()
	pass, err := plan.Forward(plan.Shards(), input)
	if err != nil {
		t.Fatal(err)
	}
	wanted := pass.Outputs
	if pass.Checks != (expr.Array{}) {
		wanted = append(wanted, pass.Checks)
	}
	planner, _ := plantest.New(t, plans.Options{})
	values, err := planner.Glom(t.Context(), wanted...)
	if err != nil {
		t.Fatal(err)
	}
	if len(values) > 1 {
		err = pass.Verify(values[1])
	}
	return values[0], err
}

func checkUnchanged(t *testing.T, plan *shard.Plan) {
	t.Helper()
	want, _ := run(t, mustDerive(t, shard.Options{}, ""))
	got, err := run(t, plan)
	if err != nil || !slices.Equal(got.Shape(), want.Shape()) {
		t.Fatalf("shape %v, error %v, want shape %v", got.Shape(), err, want.Shape())
	}
	for i := range want.Size() {
		if !(math.Abs(got.Float64(i)-want.Float64(i)) < 1e-3) {
			t.Fatalf("element %d is %v, and %v on one rank", i, got.Float64(i), want.Float64(i))
		}
	}
}
