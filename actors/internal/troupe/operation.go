package troupe

import (
	"cmp"
	"time"

	"github.com/troupe-array/troupe/actors/env"
)

// An operation within these limits is over before a thread could be woken for it.
const (
	briefBytes      = 64 << 10
	briefOperations = 50_000
	briefTime       = 200 * time.Microsecond
)

// A rank orders tasks by what they do to the memory in use.
type rank int

const (
	shrinks rank = iota
	grows
	// A task that originates frees nothing at all.
	originates
)

// An operation is work that needs cells in memory. It pins nothing while it
// waits its turn, and then reserves its inputs and outputs together.
type operation struct {
	// shared puts the outputs where another process can use them.
	shared bool
	// share, if set, cancels the operation by stopping.
	share  *share
	work   env.Work
	inputs []*cell
	// sizes has the bytes of each output.
	sizes   []int64
	outputs []*cell
	// A remote operation waits for a store, whose client has the reserved bytes of the budget.
	remote   bool
	reserved int64
	// inline runs it in the worker's turn.
	inline bool
	run    func() error
	// done is called in the worker's turn whatever happens, with the cells still pinned.
	done func()
	err  error
	span env.Span

	// Within a rank earlier nodes go first, as in a depth-first walk.
	rank         rank
	node, serial int
	task         int

	pinned bool
	loads  int
	begun  bool

	// A task that is not brief has a brake. It is queued while it waits in the Env for a thread.
	brake          env.Brake
	braked, queued bool
	// ran is how long a task has had a thread.
	ran time.Duration
}

// bytes is the memory that the operation lacks, and all that it takes.
func (op *operation) bytes() (need, total int64) {
	need, total = op.reserved, op.reserved
	for _, size := range op.sizes {
		need, total = need+size, total+size
	}
	for _, c := range op.inputs {
		if total += c.size; !c.resident() {
			need += c.size
		}
	}
	return need, total
}

func (op *operation) cancelled() bool { return op.share != nil && op.share.stopped }

// agenda is a heap of one share's operations.
type agenda []*operation

func (a *agenda) Len() int      { return len(*a) }
func (a *agenda) Swap(i, j int) { (*a)[i], (*a)[j] = (*a)[j], (*a)[i] }

func (a *agenda) Less(i, j int) bool {
	x, y := (*a)[i], (*a)[j]
	return cmp.Or(int(x.rank-y.rank), x.node-y.node, x.serial-y.serial) < 0
}

func (a *agenda) Push(x any) {
	if op, ok := x.(*operation); ok {
		*a = append(*a, op)
	}
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	op := (*a)[last]
	(*a)[last], *a = nil, (*a)[:last]
	return op
}
