package sim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/troupe-array/troupe/tiles/format"
)

const (
	storeLatency = 30 * time.Millisecond
	// longestRun of failures of one request is within what a client bears.
	longestRun = 8
)

var errStoreChanged = fmt.Errorf("in the simulated store, %w", format.ErrChanged)

// HasEveryFile implements [env.Storefront]. It holds in the seeds that have a fault of a store's.
func (m *machine) HasEveryFile() bool {
	return slices.ContainsFunc(m.world.faults, func(f *fault) bool { return slices.Contains(readKinds, f.kind) })
}

// Request implements [env.Storefront].
func (m *machine) Request(write bool, do func() error) error {
	w, failures := m.world, 0
	sleep := func(d time.Duration) {
		w.expectUntil(w.now + d)
		m.Await(func(done func()) { m.After(d, done) })
	}
	strikes := func(kind Kind) bool {
		f := w.fault(kind, everyone)
		return f != nil && w.random.Float64() < f.rate
	}
	return format.Retry(func() (passing bool, _ error) {
		sleep(between(w.random, storeLatency/2, 2*storeLatency))
		if strikes(SlowRead) {
			sleep(between(w.random, storeLatency, longestFault))
		}
		if w.changed && !write {
			return false, errStoreChanged
		}
		if failures++; failures <= longestRun && strikes(FailedRead) {
			if w.random.IntN(2) == 0 {
				_ = do() // the reply is lost
			}
			return true, errors.New("the simulated store has failed")
		}
		return false, do()
	}, sleep)
}
