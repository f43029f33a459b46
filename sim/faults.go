package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Kind is a kind of fault.
type Kind string

// The kinds of fault.
const (
	// These four strike a share of all envelopes for a while.
	Delay     Kind = "delay"
	Loss      Kind = "loss"
	Duplicate Kind = "duplicate"
	Reorder   Kind = "reorder"
	// Partition cuts a worker off from one machine or from all, in one direction or both.
	Partition Kind = "partition"
	// Pause freezes a worker for a while, and Slow makes its tasks take longer.
	Pause Kind = "pause"
	Slow  Kind = "slow"
	// Crash ends a worker for good. After Restart it returns, with nothing.
	Crash   Kind = "crash"
	Restart Kind = "restart"
	// Drain has a worker hand on what it holds and end. A new one takes its place after a while.
	Drain Kind = "drain"
	// Panic makes an actor panic on its next message.
	Panic Kind = "panic"
	// These strike a worker's writes to the checkpoint and to its spill store.
	SlowWrite    Kind = "slow-write"
	FailedWrite  Kind = "failed-write"
	TornWrite    Kind = "torn-write"
	CorruptWrite Kind = "corrupt-write"
	// FullDisk has a worker's spill store refuse every write for a while. A job may fail of it, so it is not among [All].
	FullDisk Kind = "full-disk"
	// With these, every file is in an object store. A share of its requests stall, or fail and are made again.
	SlowRead   Kind = "slow-read"
	FailedRead Kind = "failed-read"
	// ChangedRead has another program overwrite the inputs there. The job may then fail, so [All] leaves it out.
	ChangedRead Kind = "changed-read"
	// Evict drops a share of the checkpoint's arrays, as a store at its cap does.
	Evict Kind = "evict"
	// Kill ends the driver and all the workers. The job starts again, with its checkpoint.
	Kill Kind = "kill"
)

var (
	networkKinds = []Kind{Delay, Loss, Duplicate, Reorder}
	// workerKinds need a second worker, to spare.
	workerKinds = []Kind{Partition, Pause, Crash, Restart, Drain}
	storeKinds  = []Kind{SlowWrite, FailedWrite, TornWrite, CorruptWrite, Evict, Kill}
	readKinds   = []Kind{SlowRead, FailedRead, ChangedRead}
)

// All returns every kind of fault that a job must survive.
func All() []Kind {
	return slices.Concat(networkKinds, workerKinds, []Kind{Slow, Panic}, storeKinds, []Kind{SlowRead, FailedRead})
}

// ParseKinds reads "none", "all", or kinds between commas.
func ParseKinds(text string) ([]Kind, error) {
	switch text {
	case "none":
		return nil, nil
	case "all":
		return All(), nil
	}
	var kinds []Kind
	for name := range strings.SplitSeq(text, ",") {
		kinds = append(kinds, Kind(strings.TrimSpace(name)))
	}
	return kinds, checkKinds(kinds)
}

func checkKinds(kinds []Kind) error {
	known := append(All(), FullDisk, ChangedRead)
	for _, kind := range kinds {
		if !slices.Contains(known, kind) {
			return fmt.Errorf("there is no fault %q; choose from %v", kind, known)
		}
	}
	return nil
}

const (
	maxFaults = 8
	// longestFault outlasts the time in which a silent worker is expelled, and in which it gives up its driver.
	longestFault = 20 * time.Second
	// everyone is the peer of a partition that cuts all of a worker's links.
	everyone = -2
	// driver is the driver's number among the machines. Workers count from 0.
	driver = -1
)

// A fault strikes shortly after a step of the job, rather than at a time, so
// that it meets recoveries as often as first attempts.
type fault struct {
	kind         Kind
	step         int
	delay, lasts time.Duration
	worker, peer int
	// A partition blocks what the worker sends, what it receives, or both.
	outward, inward bool
	// actor is the kind that a panic strikes.
	actor string
	// rate is the share of envelopes or writes that are struck.
	rate float64
}

func (f *fault) String() string {
	what := fmt.Sprintf("%s of %s", f.kind, machineName(f.worker))
	switch {
	case slices.Contains(networkKinds, f.kind):
		what = fmt.Sprintf("%s of %.0f%% of envelopes", f.kind, 100*f.rate)
	case f.kind == Partition && !f.inward:
		what += " in what it sends to " + machineName(f.peer)
	case f.kind == Partition && !f.outward:
		what += " in what it receives from " + machineName(f.peer)
	case f.kind == Partition:
		what += " from " + machineName(f.peer)
	case f.kind == Panic:
		what = fmt.Sprintf("panic of a %s actor on %s", f.actor, machineName(f.worker))
	case f.kind == Evict:
		what = fmt.Sprintf("eviction of %.0f%% of the stored arrays", 100*f.rate)
	case f.kind == SlowRead || f.kind == FailedRead:
		what = fmt.Sprintf("%s of %.0f%% of the store's requests", f.kind, 100*f.rate)
	case f.kind == ChangedRead:
		what = "change of the inputs in the store"
	case f.kind == Kill:
		what = "kill"
	}
	if what += fmt.Sprintf(" at step %d", f.step); f.lasts > 0 {
		what += fmt.Sprintf(" for %v", f.lasts.Round(time.Microsecond))
	}
	return what
}

func machineName(number int) string {
	switch number {
	case everyone:
		return "everyone"
	case driver:
		return "the driver"
	}
	return fmt.Sprint("worker ", number)
}

// blocks reports whether a partition lies in an envelope's way.
func (f *fault) blocks(from, to int) bool {
	meets := func(worker, other int) bool { return worker == f.worker && (f.peer == everyone || f.peer == other) }
	return f.kind == Partition && (f.outward && meets(from, to) || f.inward && meets(to, from))
}

// A scenario is all that a seed decides before its run.
type scenario struct {
	seed   uint64
	faults []*fault
	// pace multiplies the time that tasks take, so that a small job too meets heartbeats and checkpoints.
	pace       float64
	checkpoint bool
}

// newScenario spreads faults over a job that took so many steps and so long without any.
func newScenario(seed uint64, kinds []Kind, workers, steps int, elapsed time.Duration) scenario {
	s := scenario{seed: seed, pace: 1}
	kinds = slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return workers == 1 && slices.Contains(workerKinds, k) })
	if len(kinds) == 0 {
		return s
	}
	random := rand.New(rand.NewPCG(seed, 1))
	s.pace = max(1, float64(between(random, time.Millisecond, 3*longestFault))/float64(max(elapsed, 1)))
	spared := random.IntN(workers)
	for i := range 1 + random.IntN(maxFaults) {
		f := newFault(random, kinds[random.IntN(len(kinds))], workers, spared)
		// The first is sure to strike, and the others may fall into the steps that it adds.
		f.step = 1 + random.IntN(max(steps+min(i, 1)*steps/4, 1))
		s.faults, s.checkpoint = append(s.faults, f), s.checkpoint || slices.Contains(storeKinds, f.kind)
	}
	slices.SortStableFunc(s.faults, func(a, b *fault) int { return a.step - b.step })
	return s
}

func newFault(random *rand.Rand, kind Kind, workers, spared int) *fault {
	f := &fault{
		kind: kind, worker: (spared + 1 + random.IntN(max(workers-1, 1))) % workers,
		delay: between(random, 1, latency), lasts: between(random, time.Millisecond, longestFault),
		rate: 0.05 + 0.45*random.Float64(),
	}
	if random.IntN(3) == 0 { // most ways of recovering begin only after seconds
		f.lasts = time.Duration(1 + random.Int64N(int64(longestFault)))
	}
	switch kind {
	case Partition:
		if f.peer = driver + random.IntN(workers+1); f.peer == f.worker || random.IntN(3) == 0 {
			f.peer = everyone
		}
		direction := random.IntN(4)
		f.outward, f.inward = direction != 0, direction != 1
	case Panic:
		actors := []string{"job", "worker", "node", "node", "tile", "tile"}
		if f.lasts, f.actor = 0, actors[random.IntN(len(actors))]; f.actor == "job" {
			f.worker = driver
		}
	case Crash, Evict, Kill, ChangedRead:
		f.lasts = 0
	case SlowRead, FailedRead:
		f.worker, f.lasts = everyone, between(random, time.Second, longestFault)
	case Slow, TornWrite, CorruptWrite, FailedWrite, FullDisk:
		f.lasts = between(random, time.Second, longestFault)
	}
	return f
}

// between is spread evenly over orders of magnitude.
func between(random *rand.Rand, lo, hi time.Duration) time.Duration {
	doublings := random.IntN(max(math.Ilogb(float64(hi)/float64(lo)), 0) + 1)
	return min(lo<<doublings+time.Duration(random.Int64N(int64(lo<<doublings))), hi)
}
