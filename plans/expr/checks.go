package expr

import (
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Checks gives scalars whose evaluation fails if a's would because of its operands' values, as
// for an index out of range or a singular matrix. The reused arrays are the parts of a that they compute.
// An operation is covered by one call only, so no other goroutine may be using a.
//
// Seam: for interpreters, which must raise an error at the call that caused it.
func (a Array) Checks() (probes, reused []Array) {
	x, err := a.open()
	if err != nil {
		return nil, nil
	}
	for _, n := range graph.TakeUnchecked(x) {
		probe, again := ops.Probe(n)
		if probes = append(probes, wrap(probe)); again {
			n.Runs++ // a needs it too, which counts towards keeping it
			reused = append(reused, wrap(n))
		}
	}
	return probes, reused
}

// Require is a, but fails with a ValueError where ok, which broadcasts to it, is false.
//
// Seam: for interpreters.
func (a Array) Require(ok Array, message string) Array {
	return op("require", message).pair(a, ok, func(x, ok *node) *node {
		return ops.Require(x, ops.BroadcastTo(ops.Cast(ok, tiles.Bool), x.Shape), message)
	})
}
