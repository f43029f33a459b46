package actors

import (
	"context"
	"fmt"

	"github.com/troupe-array/troupe/actors/internal/queue"
)

const (
	// lossLimit is how often one job may lose the same array.
	lossLimit = 100
	// recentRepairs is how many repaired arrays are held even beyond half the budget.
	recentRepairs = 16
)

// repairs is the state of one caller's walk down a lineage.
//
// It holds on to the arrays that it made last, released or not. Two arrays of a
// loop often share an ancestor, and to make that once for each would double the
// work with every iteration.
type repairs struct {
	begun  bool
	recent queue.Queue[*keptArray]
	bytes  int64
}

// begin reports whether the caller is the first, which must call end.
func (r *repairs) begin() bool {
	first := !r.begun
	r.begun = true
	return first
}

func (r *repairs) end(x *executor) {
	for r.recent.Len() > 0 {
		x.unuse(r.recent.Pop())
	}
}

// hold takes over a use of the array.
func (r *repairs) hold(x *executor, k *keptArray) {
	r.recent.Push(k)
	for r.bytes += k.bytes; r.recent.Len() > recentRepairs && r.bytes > x.budget/2; {
		oldest := r.recent.Pop()
		r.bytes -= oldest.bytes
		x.unuse(oldest)
	}
}

// repair computes the missing tiles of an array that is in use. The job that does so
// may miss an earlier array in turn, unless a checkpoint spares it the need.
func (x *executor) repair(ctx context.Context, k *keptArray, losses int, mending *repairs) error {
	if k == nil || losses > lossLimit {
		return fmt.Errorf("%w each time that it is computed; check the workers and their disks", ErrLost)
	}
	x.mu.Lock()
	r, ref := k.recipe, k.ref
	if r == nil {
		x.mu.Unlock()
		return fmt.Errorf("%w, and more than %d jobs lie behind it; run the program again", ErrLost, lineageLimit)
	}
	k.users++
	for _, input := range r.inputs {
		input.users++
	}
	x.mu.Unlock()
	defer x.unuse(r.inputs...)
	defer mending.hold(x, k)
	return x.evaluate(ctx, r, []*output{{ref: ref, kept: k, repair: true}}, mending)
}
