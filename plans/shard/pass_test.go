package shard_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

func TestEveryMeshGivesTheSameValues(t *testing.T) {
	for _, mesh := range []shard.Mesh{{TP: 2}, {TP: 3}, {TP: 9}, {DP: 2, TP: 2}, {DP: 4}} {
		for _, flip := range []bool{false, true} {
			t.Run(fmt.Sprint(mesh, flip), func(t *testing.T) {
				checkUnchanged(t, mustDerive(t, shard.Options{Mesh: mesh, NoSequenceParallel: flip, LossParallel: flip, Validate: true}, ""))
			})
		}
	}
}

func layouts(field, name, placement string) string {
	return fmt.Sprintf(`%q: {%q: {"tp": %q}}`, field, name, placement)
}

// The entry delivers each placement, deferred bias and all, and an empty module turns it into each other.
func TestEveryRedistribution(t *testing.T) {
	placements := []string{"replicate", "partial", "shard(0)", "shard(1)", "shard(-1)"}
	for _, from := range placements {
		for _, to := range placements {
			t.Run(from+" to "+to, func(t *testing.T) {
				relay := []string{
					layouts("in_src", "hidden_states", from), layouts("in_dst", "hidden_states", to),
					layouts("out_src", "output", to), layouts("out_dst", "output", "shard(1)"),
				}
				overrides := fmt.Sprintf(`"entry": {%s}, "relay": {%s}`, layouts("out_dst", "output", from), strings.Join(relay, ","))
				checkUnchanged(t, mustDerive(t, shard.Options{Mesh: shard.Mesh{TP: 4}, Validate: true}, overrides))
			})
		}
	}
}

func TestPartialSumsAreAddedInRankOrder(t *testing.T) {
	summands := []float32{1e8, 1, -1e8, 1}
	root := &shard.Module{Name: "sum", Forward: func(s *shard.Scope, in ...expr.Array) []expr.Array {
		rank, _ := s.Rank()
		return []expr.Array{in[0].Mul(expr.Scalar(summands[rank]))}
	}}
	plan, err := shard.Derive(root, shard.Options{Mesh: shard.Mesh{TP: 4}, Overrides: []shard.Override{{Module: "sum", Spec: shard.Spec{
		OutSrc: map[string]shard.Layout{"y": shard.TP(shard.Partial())}, OutDst: map[string]shard.Layout{"y": nil}, RegionDispatch: new(false),
	}}}})
	if err != nil {
		t.Fatal(err)
	}
	pass, err := plan.Forward(nil, expr.Ones(tiles.Float32, 1))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := plantest.Glom(t, plans.Options{}, pass.Outputs[0]); err != nil || got.Float64(0) != 1 {
		t.Errorf("got %v, %v, want 1: in pairs the sum is 0, and exactly it is 2", got, err)
	}
}

func TestInjection(t *testing.T) {
	factories := 0
	options := shard.Options{
		Mesh: shard.Mesh{TP: 2}, Validate: true,
		Bodies: map[string]func(shard.Mesh) shard.Body{
			"by_width": func(shard.Mesh) shard.Body {
				factories++
				return func(s *shard.Scope, in ...expr.Array) []expr.Array {
					halves := s.Call("gate_up_proj", in...)[0].SplitAt([]int{s.Attr("width")}, -1)
					return s.Call("down_proj", expr.Apply("tanh", halves[0]).Mul(halves[1]))
				}
			},
			"copy": func(shard.Mesh) shard.Body { return func(_ *shard.Scope, in ...expr.Array) []expr.Array { return in } },
		},
	}
	checkUnchanged(t, mustDerive(t, options, `"*.mlp": {"local_compute_fn": "by_width", "tp_divide_attrs": ["width"], "region_dispatch": true}`))
	if factories != 1 {
		t.Errorf("the factory ran %d times, want once", factories)
	}
	const wrapped = `"*.mlp": {"inner_wrapper": "float64", "inner_target": "gate_up_proj", "region_dispatch": `
	checkUnchanged(t, mustDerive(t, options, `"entry": {"inner_wrapper": "float64", "inner_target": "fc1", "inner_out_src": "shard(-1)", "region_dispatch": true}`))
	checkUnchanged(t, mustDerive(t, options, wrapped+`false, "inner_out_src": "first_input"}`))

	for overrides, want := range map[string]string{
		`"*.mlp": {"local_compute_fn": "copy", "region_dispatch": true}`:                                                        "block.mlp: out_src: output: expected partial, actual replicate",
		`"*.mlp": {"local_compute_fn": "copy", "region_dispatch": false}`:                                                       "",
		`"entry": {"inner_wrapper": "float64", "inner_target": "fc1", "inner_out_src": "first_input", "region_dispatch": true}`: "entry: inner_out_src: fc1: expected replicate, actual shard(2)",
	} {
		if _, err := run(t, mustDerive(t, options, overrides)); (err == nil) != (want == "") || err != nil && !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: validation says %v, want %q", overrides, err, want)
		}
	}
}

func TestRanksThatDivergeAreRefused(t *testing.T) {
	root := tree()
	root.Forward = func(s *shard.Scope, in ...expr.Array) []expr.Array {
		if rank, _ := s.Rank(); rank == 1 {
			return in
		}
		return s.Call("lm_head", in...)
	}
	_, err := shard.Derive(root, shard.Options{Mesh: shard.Mesh{TP: 2}, Example: []expr.Array{input}})
	if !errors.Is(err, shard.ErrPlan) || !strings.Contains(err.Error(), "the same boundaries") {
		t.Errorf("got %v", err)
	}
}
