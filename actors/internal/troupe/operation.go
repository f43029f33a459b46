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

// While a job's tasks stay within these limits between them, they wait for no other job's.
const (
	expressBytes      = 32 << 20
	expressOperations = 200e6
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
	// share, if set, cancels the operation by stopping.
	share  *share
	work   env.Work
	inputs []*cell
	// sizes has the bytes of each output.
	sizes   []int64
	outputs []*cell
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

	pinned bool
	loads  int
	begun  bool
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
