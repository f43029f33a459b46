package worker

import (
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
)

const (
	// probeEvery counts the ticks between tries of a store that has failed.
	probeEvery = 25
	probeBytes = 64 << 10
	// A tick that comes stallTime late is a stall. It takes stallWeight punctual ticks to make up
	// for one, and at most mostStalls count.
	stallTime   = 2 * troupe.Tick
	stallWeight = 5
	mostStalls  = 4
)

// health is what a worker knows to be wrong with itself.
type health struct {
	runner troupe.Runner
	log    zerolog.Logger
	// trouble is the failure of a store, until that takes a write again.
	trouble string
	failed  env.Store
	ticks   int

	lastTick time.Duration
	stalls   int
}

// stalling is not yet true after a single stall.
func (h *health) stalling() bool { return h.stalls > stallWeight }

func (h *health) fail(store env.Store, err error) {
	if h.trouble == "" {
		h.log.Error().Err(err).Msg("unwell")
		h.trouble, h.failed, h.ticks = troupe.EncodeFailure(err).Text, store, 0
	}
}

func (h *health) tick(now time.Duration) {
	if h.lastTick > 0 && now-h.lastTick > troupe.Tick+stallTime {
		h.stalls = min(h.stalls+stallWeight, mostStalls*stallWeight)
	} else {
		h.stalls = max(h.stalls-1, 0)
	}
	h.lastTick = now
	if h.ticks++; h.trouble != "" && h.ticks == probeEvery {
		h.probe()
	}
}

func (h *health) probe() {
	store, record := h.failed, env.Record{Key: env.Key{Name: "probe"}, Data: make([]byte, probeBytes)}
	h.runner.Do(env.Work{Label: "probe"}, func() error {
		return errors.Join(store.Put(record), store.Delete(record.Key))
	}, func(err error, _ env.Span) {
		if h.ticks = 0; err == nil {
			h.log.Info().Msg("well again")
			h.trouble = ""
		}
	})
}
