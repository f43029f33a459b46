package shard_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
)

var twoRanks = shard.Options{Mesh: shard.Mesh{TP: 2}}

func TestWrongPlansNameTheModuleAndTheField(t *testing.T) {
	const split, whole = `{"tp": "shard(0)"}`, `{}`
	fc := func(weight1, bias1, weight2, bias2 string) string {
		return `"entry": {"params": {"fc1.weight": ` + weight1 + `, "fc1.bias": ` + bias1 + `, "fc2.weight": ` + weight2 + `, "fc2.bias": ` + bias2 + `}}`
	}
	for _, tc := range []struct{ overrides, want string }{
		{`"nowhere": {"params": {}}`, "nowhere: override: the model has no such module"},
		{`"relay": {}`, "relay: override: the module has no spec"},
		{`"relay": {"params": {}, "in_src": "auto"}`, `relay: in_src: "auto" and "none" need a spec`},
		{`"entry": {"parms": {}}`, "entry: parms: a spec has no such field"},
		{`"entry": 3`, "entry: override: it is not a JSON object"},
		{`"entry": {"params": {"fc1.weight": "shard(0)"}}`, "entry: params: write a layout"},
		{`"entry": {"params": {"fc1.weight": {"tp": "shard(x)"}}}`, `entry: params: "shard(x)" is no placement`},
		{`"entry": {"params": {"fc1.weight": {"pp": "replicate"}}}`, `entry: params: fc1.weight: the mesh has no axis "pp"`},
		{`"entry": {"in_src": {"hidden_states": {"dp": "shard(0)"}}}`, "entry: in_src: hidden_states: dp always splits"},
		{`"entry": {"params": {"fc3.weight": {}}}`, "entry: params: the module has no parameter fc3.weight"},
		{`"entry": {"params": {"fc1.weight": {"tp": "shard(2)"}}}`, "entry: params: fc1.weight has shape [4 6], which shard(2)"},
		{`"entry": {"params": {"fc1.weight": {"tp": "partial"}}}`, "entry: params: fc1.weight cannot be partial"},
		{`"entry.fc1": {"params": {"weight": {}}}`, "entry.fc1: params: weight is claimed by entry too"},
		{`"block.norm": {"params": "none"}`, "block.norm: params: no spec claims weight"},
		{fc(split, whole, `{"tp": "shard(1)"}`, whole), "entry: params: fc1.weight is shard(0), so fc1.bias must be shard(0)"},
		{fc(split, split, `{"tp": "shard(1)"}`, split), "entry: params: fc2.weight is shard(1), so fc2.bias must be replicate"},
		{fc(split, split, whole, whole), "entry: params: its body fails on rank 0"},
		{fc(whole, whole, whole, whole), "entry: out_src: no parameter is split"},
		{`"entry": {"out_src": {"output": {}}}`, "entry: out_src: fc2.weight is split by its inputs"},
		{`"entry": {"out_src": "none", "out_dst": "none"}`, "entry: out_src: fc2.weight is split by its inputs"},
		{`"lm_head": {"out_src": {"output": {}}}`, "lm_head: out_src: bias is split by its outputs"},
		{`"lm_head": {"in_src": "none", "in_dst": "none"}`, "lm_head: in_src: it is empty, but"},
		{`"*.mlp": {"special_handlers": "none"}`, "block.mlp: special_handlers: gate_up_proj.bias has several sections"},
		{`"*.norm": {"params": {"weight": ` + split + `}}`, "block.norm: params: weight is a norm's"},
		{`"entry": {"out_names": ["output", "other"]}`, "entry: out_src: fc2.bias is added after the sum"},
		{`"entry": {"out_src": {"a": {}, "b": {}}}`, "entry: out_names: several outputs need their order"},
		{`"entry": {"in_src": "none"}`, "entry: in_dst: hidden_states is not in in_src"},
		{`"entry": {"in_src": {"x": {}}}`, "entry: in_src: x is not in the module's inputs"},
		{`"entry": {"is_boundary": false}`, "entry: in_dst: a spec whose is_boundary is false"},
		{`"entry": {"out_dst": {"output": {"tp": "shard(3)"}}}`, "entry: out_dst: output has shape [3 5 6]"},
		{`"entry": {"in_src": {"hidden_states": {"tp": "shard(1)"}}}`, "entry: in_src: hidden_states is expected as shard(1), but the root's input is replicate"},
		{`"entry": {"out_dst": {"output": {}}}`, "block.norm: in_src: hidden_states is expected as shard(1), but entry's out_dst is replicate"},
		{`"block.mlp": {"out_dst": {"output": {}}}`, "block.mlp: out_dst: it is replicate, but"},
		{`"*.mlp": {"region_dispatch": false, "special_handlers": {"down_proj.weight": "fused_qkv"}}`, "block.mlp: special_handlers: fused_qkv splits dimension 0"},
		{`"*.mlp": {"region_dispatch": false, "special_handlers": {"gate_up_proj.bias": "fused_qkv"}}`, "block.mlp: special_handlers: fused_qkv on gate_up_proj.bias: the module needs"},
		{`"*.mlp": {"special_handlers": {"gate_up_proj.bias": "x"}}`, `block.mlp: special_handlers: nothing is registered as "x"`},
		{`"*.mlp": {"tp_divide_attrs": ["depth"]}`, "block.mlp: tp_divide_attrs: the module has no attribute depth"},
		{`"*.mlp": {"tp_divide_attrs": ["head_dim"]}`, "block.mlp: tp_divide_attrs: head_dim is the same on every rank"},
		{`"*.mlp": {"tp_divide_attrs": ["width", "width"]}`, "block.mlp: tp_divide_attrs: width is divided already"},
		{`"entry": {"inner_wrapper": "float64"}`, "entry: region_dispatch: an injection needs it"},
		{`"entry": {"region_dispatch": true}`, "entry: region_dispatch: true applies to an injection"},
		{`"entry": {"inner_target": "fc1"}`, "entry: inner_target: it needs an inner_wrapper"},
		{`"entry": {"inner_wrapper": "float64", "inner_target": "fc1", "region_dispatch": true}`, "entry: inner_out_src: it is needed"},
		{`"entry": {"local_compute_fn": "x", "region_dispatch": true}`, "entry: local_compute_fn: nothing is registered"},
	} {
		if _, err := derive(t, twoRanks, tc.overrides); !errors.Is(err, shard.ErrPlan) || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s:\n got %v\nwant %s", tc.overrides, err, tc.want)
		}
	}
}

func TestOverridesApplyInOrder(t *testing.T) {
	options := twoRanks
	options.AllowUnclaimed = true
	plan := mustDerive(t, options, `"*mlp": {"inner_wrapper": "float64", "region_dispatch": false, "tp_divide_attrs": ["width"]},
		"block.m*": {"inner_wrapper": "none", "tp_divide_attrs": "auto"}, "block.norm": {"params": {}}, "decoder.*": {}`)
	if spec := plan.Specs()["block.mlp"]; spec.InnerWrapper != "" || !slices.Equal(spec.TPDivideAttrs, []string{"width"}) || len(spec.Params) != 4 {
		t.Errorf("the MLP's spec is %+v", spec)
	}
	want := []string{
		"block.norm: params: the override drops weight", "override decoder.* matches no boundary",
		"block.norm: params: no spec claims weight, so it is replicated",
	}
	if got := plan.Warnings(); !slices.Equal(got, want) {
		t.Errorf("warnings are %q, want %q", got, want)
	}
	checkUnchanged(t, plan)
}

func TestNoDerive(t *testing.T) {
	options := twoRanks
	options.NoDerive, options.AllowUnclaimed = true, true
	plan := mustDerive(t, options, `"block.norm": {"params": {"weight": {}}, "is_boundary": false}`)
	if got := slices.Sorted(maps.Keys(plan.Specs())); !slices.Equal(got, []string{"block.norm", "entry"}) {
		t.Errorf("the specs are of %v", got)
	}
	checkUnchanged(t, plan)
}

func TestABiasIsDeferredToTheBoundaryThatSums(t *testing.T) {
	options := twoRanks
	options.Validate = true
	checkUnchanged(t, mustDerive(t, options, `"entry": {"params": {"fc1.weight": {"tp": "shard(0)"}, "fc1.bias": {"tp": "shard(0)"}}},
		"entry.fc2": {"params": {"weight": {"tp": "shard(1)"}, "bias": {}}, "is_boundary": false}`))
}

func TestTiedParametersShareShards(t *testing.T) {
	options := twoRanks
	options.Tied = [][2]string{{"block.mlp.down_proj.bias", "entry.fc2.bias"}}
	if _, held := mustDerive(t, options, "").Shards()[shard.Slot{Rank: 1, Name: "entry.fc2.bias"}]; held {
		t.Error("the second of a tied pair has a shard of its own")
	}
	options.Tied = [][2]string{{"entry.fc1.bias", "entry.fc2.bias"}}
	if _, err := derive(t, options, ""); !errors.Is(err, shard.ErrPlan) {
		t.Errorf("parameters of two shapes were tied: %v", err)
	}
}

func TestUsersHandler(t *testing.T) {
	options := twoRanks
	options.Handlers = map[string]shard.Handler{
		"all_on_last": func(_ *shard.Module, _ string, whole expr.Array, _ shard.Mesh) ([]expr.Array, error) {
			return whole.SplitAt([]int{0}, 0), nil
		},
	}
	plan := mustDerive(t, options, `"lm_head": {"special_handlers": {"weight": "all_on_last", "bias": "all_on_last"}}`)
	if shape, _ := plan.Shards()[shard.Slot{Rank: 1, Name: "lm_head.weight"}].Shape(); !slices.Equal(shape, []int{5, hidden}) {
		t.Errorf("rank 1 holds shape %v", shape)
	}
	checkUnchanged(t, plan)
}

func TestMalformedText(t *testing.T) {
	for _, text := range []string{"", "[]", "{", `{"a": {}`, `{"a": {}} {}`, `{3: {}}`} {
		if _, err := shard.ParseOverrides([]byte(text)); err == nil {
			t.Errorf("ParseOverrides(%q) succeeded", text)
		}
	}
	for _, text := range []string{"", "2", "tp", "tp=0", "tp=-1", "pp=2", "tp=2,tp=2", "tp=2,", "dp=99999999999,tp=99999999999"} {
		if mesh, err := shard.ParseMesh(text); err == nil {
			t.Errorf("ParseMesh(%q) = %v", text, mesh)
		}
	}
	if mesh, err := shard.ParseMesh("tp=3, dp=2"); err != nil || mesh != (shard.Mesh{DP: 2, TP: 3}) {
		t.Errorf("ParseMesh = %v, %v", mesh, err)
	}
}
