package shard_test

import (
	"fmt"
	"log"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// The layers' names select the template, and an override has the block take its input whole.
func Example() {
	layer := func(name string, out, in int) *shard.Module {
		return &shard.Module{Name: name, Forward: shard.Linear, Params: map[string]expr.Array{
			"weight": expr.Ones(tiles.Float32, out, in), "bias": expr.Zeros(tiles.Float32, out),
		}}
	}
	mlp := &shard.Module{Name: "mlp", Children: []*shard.Module{layer("fc1", 7, 4), layer("fc2", 4, 7)}}
	plan, err := shard.Derive(mlp, shard.Options{
		Mesh: shard.Mesh{TP: 2},
		Overrides: []shard.Override{{Module: "mlp", Spec: shard.Spec{
			InSrc: map[string]shard.Layout{"hidden_states": shard.TP(shard.Replicate())},
		}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(plan.Explain("mlp"))
	// Output:
	// === ShardingPlan introspection report ===
	// mesh=dp=1,tp=2  mesh_dim_names=(tp)  sequence_parallel=true  loss_parallel=false
	// boundaries: 1  tied_pairs: none
	//
	// [mlp]
	//   parameter sharding:
	//     fc1.bias: {tp: shard(0)}  [7] -> [4] [3]
	//     fc1.weight: {tp: shard(0)}  [7 4] -> [4 4] [3 4]
	//     fc2.bias: {tp: replicate}  [4]
	//     fc2.weight: {tp: shard(1)}  [4 7] -> [4 4] [4 3]
	//   deferred bias (added once, after the reduction): fc2.bias
	//   input communication plan (in_src -> in_dst):
	//     hidden_states: {tp: replicate} -> {tp: replicate} [passthrough]
	//   output communication plan (out_src -> out_dst):
	//     output(tuple[0]): {tp: partial} -> {tp: shard(1)} [reduce_scatter]
	//   injection: none (ordinary boundary, checked under validation)
}
