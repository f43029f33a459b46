package troupe

import (
	"time"

	"github.com/troupe-array/troupe/actors/env"
)

// Tick paces heartbeats, retries and checkpoints. Timeouts count ticks and never
// read a clock, so a machine that stood still does not blame its peers.
const Tick = 200 * time.Millisecond

// Work within these limits is brief.
const (
	BriefBytes      = 64 << 10
	BriefOperations = 50_000
	BriefTime       = 200 * time.Microsecond
)

// A Runner is how the parts of a worker ask for its time.
type Runner interface {
	// Do calls run beside the actors, and then calls then in the worker's turn, unless the worker has restarted.
	Do(work env.Work, run func() error, then func(error, env.Span))
	// EndStepSoon has the worker start operations and send envelopes once no turn is waiting.
	EndStepSoon()
}
