// Package shard splits a tree of modules over a mesh of ranks.
//
// [Derive] makes a [Plan] from the names of the parameters and from overrides, and
// refuses one that is wrong. The plan gives each boundary, such as an attention
// block, a [Spec]: how its parameters are split, and how its inputs and outputs lie
// on the ranks. [Plan.Forward] then builds one pass as lazy arrays: each module's
// [Body] once for each rank, and a collective wherever two layouts differ.
//
//	plan, err := shard.Derive(tree, shard.Options{Mesh: shard.Mesh{TP: 2}})
//	pass, err := plan.Forward(plan.Shards(), x)
//	y, err := rt.Glom(ctx, pass.Outputs[0])
//
// Activations are [batch, sequence, hidden], and weights are [out, in]. Shards may be
// uneven or empty, so every mesh suits every model. Partial sums are added in the
// order of the ranks, so one mesh always gives the same bits.
//
// Ranks are logical: a runtime keeps a rank's work on one worker, and moves it if
// that worker dies. This package runs nothing.
package shard
