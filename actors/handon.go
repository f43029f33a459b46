package actors

import (
	"context"
	"maps"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// handOn reports whether a draining member holds any of a kept array, and starts to move those that it does.
// It runs in the driver's turn.
func (x *executor) handOn(member uint32) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.moved != nil || x.interrupted {
		return x.moved != nil
	}
	var arrays []*keptArray
	for _, handle := range slices.Sorted(maps.Keys(x.kept)) {
		if k := x.kept[handle]; slices.Contains(k.slots, member) && !k.stranded {
			arrays = append(arrays, k)
			k.users++
		}
	}
	if arrays == nil {
		return false
	}
	x.moved = make(chan struct{})
	x.world.Go(context.Background(), func(ctx context.Context) {
		for _, k := range arrays {
			// After a failure its lineage remains, as after a crash.
			err := troupe.Safely(func() error { return x.move(ctx, k) })
			x.mu.Lock()
			k.stranded = err != nil
			x.drop(k)
			x.mu.Unlock()
		}
		x.mu.Lock()
		defer x.mu.Unlock()
		close(x.moved)
		x.moved = nil
	})
	return true
}

// move is a repair whose recipe copies the array from itself. The driver deals
// a draining member's slots to others, and only their tiles are missing there.
func (x *executor) move(ctx context.Context, k *keptArray) error {
	layout := &messages.Output{Dtype: k.layout.Dtype, Grid: k.layout.Grid}
	source := &messages.Node{Label: "kept", Domain: layout.Grid, Outputs: []*messages.Output{layout}, Kept: new(int32(0)), Site: k.site}
	read := &messages.Op{Kind: &messages.Op_Input{Input: &messages.Input{From: &messages.Ref{}}}}
	program := &messages.Program{Nodes: []*messages.Node{source, copyNode("hand on", read, layout, k.site)}}
	kernels, err := tiles.Compile(program)
	if err != nil {
		return err
	}
	r := &recipe{program: program, kernels: kernels, inputs: []*keptArray{k}}
	return x.evaluate(ctx, r, []*output{{ref: &messages.Ref{Node: 1}, kept: k, repair: true}}, &repairs{})
}

// awaitMove follows interrupt, which ends the move's jobs.
func (x *executor) awaitMove() error {
	x.mu.Lock()
	moved := x.moved
	x.mu.Unlock()
	if moved == nil {
		return nil
	}
	return x.world.Wait(context.Background(), moved, 0)
}
