package scheduler

import (
	"cmp"
	"context"
	"time"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
)

// A Priority orders a job's tasks by what they do to the memory in use.
type Priority int

const (
	Shrinks Priority = iota
	Grows
	// A task that Originates frees nothing at all.
	Originates
)

// An Op is work that needs buffers in memory. It is a task if its Work computes, a
// request if it is Remote, and else a copy.
type Op struct {
	// Group may be nil for a copy that has no outputs.
	Group  *Group
	Work   env.Work
	Inputs []*memory.Buffer
	// Sizes has the bytes of each output. Shared puts them where another process can use them.
	Sizes  []int64
	Shared bool
	// A Remote operation waits for a store, whose client has the Reserved bytes of the budget.
	Remote   bool
	Reserved int64
	// Run is called beside the actors, or with Inline in the worker's turn.
	Run    func() error
	Inline bool
	// Done is called in the worker's turn whatever happens, with the buffers still pinned.
	Done func()
	// Within a priority earlier nodes go first, as in a depth-first walk.
	Priority   Priority
	Node, Task int

	// The scheduler sets Outputs before Run, and the others before Done. Ran is how long a task has had a thread.
	Outputs []*memory.Buffer
	Err     error
	Span    env.Span
	Ran     time.Duration

	serial        int
	pinned, begun bool
	loads         int
	// A task that is not brief has a brake. It is queued while it waits in the Env for a thread.
	brake          env.Brake
	braked, queued bool
}

// Yield returns what a task calls between its blocks, so that it can be paused. It is nil for a brief one.
func (op *Op) Yield(ctx context.Context) func() {
	brake := op.brake
	if brake == nil {
		return nil
	}
	return func() { brake.Yield(ctx) }
}

// bytes is the memory that the operation lacks, and all that it takes.
func (op *Op) bytes() (need, total int64) {
	need, total = op.Reserved, op.Reserved
	for _, size := range op.Sizes {
		need, total = need+size, total+size
	}
	for _, b := range op.Inputs {
		if total += b.Size(); !b.Resident() {
			need += b.Size()
		}
	}
	return need, total
}

// taskHeap has waiting tasks, with the next one first.
type taskHeap []*Op

func (h *taskHeap) Len() int      { return len(*h) }
func (h *taskHeap) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *taskHeap) Less(i, j int) bool {
	x, y := (*h)[i], (*h)[j]
	return cmp.Or(int(x.Priority-y.Priority), x.Node-y.Node, x.serial-y.serial) < 0
}

func (h *taskHeap) Push(x any) {
	if op, ok := x.(*Op); ok {
		*h = append(*h, op)
	}
}

func (h *taskHeap) Pop() any {
	last := len(*h) - 1
	op := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return op
}
