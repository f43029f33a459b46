package memory

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
)

// BatchBytes bounds one write to a store.
const BatchBytes = 16 << 20

// ErrDamaged is wrapped by the error about a buffer that is lost while somebody needs it.
var ErrDamaged = errors.New("a spilled tile is damaged")

// GiveWay evicts what the rest of the process has crowded out.
func (p *Pool) GiveWay() {
	if p.spillErr == nil {
		p.measureRoom(0)
		p.Evict(0)
	}
}

// Evict goes on until need more bytes fit, or will once the spills have ended.
// It evicts nothing if that could not be enough. It returns the bytes that it spills.
func (p *Pool) Evict(need int64) (spilled int64) {
	if p.used-p.spilling-p.spare.bytes-p.cold.bytes-p.warm.bytes+need > p.room {
		return 0
	}
	for p.spare.oldest != nil && p.used-p.spilling+need > p.room {
		b := p.spare.oldest
		p.spare.remove(b)
		p.lose(b)
	}
	if p.used-p.spilling+need <= p.room {
		return 0
	}
	// Some slack lets the next tasks start while later spills are written.
	slack := p.Budget() / 16
	var batch []*Buffer
	var batchBytes int64
	for {
		b := p.cold.oldest
		if b == nil {
			b, slack = p.warm.oldest, 0
		}
		if b == nil || p.used-p.spilling+need+slack <= p.room {
			break
		}
		if b.spilled != 0 {
			b.list.remove(b)
			p.unback(b)
			continue
		}
		p.Pin(b)
		p.spilling, spilled = p.spilling+b.size, spilled+b.size
		if batch, batchBytes = append(batch, b), batchBytes+b.size; batchBytes >= BatchBytes {
			p.spill(batch, batchBytes)
			batch, batchBytes = nil, 0
		}
	}
	if batch != nil {
		p.spill(batch, batchBytes)
	}
	return spilled
}

func (p *Pool) spill(batch []*Buffer, bytes int64) {
	records, store := make([]env.Record, len(batch)), p.config.Machine.Scratch()
	for i, b := range batch {
		p.spills++
		b.spilled = p.spills
		records[i] = env.Record{Key: p.key(b), Data: b.data}
	}
	p.config.Runner.Do(env.Work{Label: "spill", Bytes: bytes}, func() error {
		return troupe.Retry(func() error { return store.Put(records...) })
	}, func(err error, _ env.Span) {
		p.spilling -= bytes
		if err != nil {
			p.spillErr = fmt.Errorf("%w in a budget of %d bytes: %w", troupe.ErrNoRoom, p.Budget(), err)
			p.config.StoreFailed(store, fmt.Errorf("cannot spill tiles: %w", err))
		}
		for _, b := range batch {
			if err != nil {
				p.garbage, b.spilled = append(p.garbage, p.key(b)), 0
			} else if b.pins == 1 {
				p.unback(b)
			}
			p.Unpin(b)
		}
	})
}

// Load calls then once a pinned buffer that is not ready has come back from the scratch
// store, or has been lost. The caller has made room.
func (p *Pool) Load(b *Buffer, then func(error)) {
	if b.loading = append(b.loading, then); b.Resident() {
		return
	}
	p.back(b)
	key, data, store := p.key(b), b.data, p.config.Machine.Scratch()
	p.config.Runner.Do(env.Work{Label: "load", Bytes: b.size}, func() error {
		return store.Get(key, data)
	}, func(err error, _ env.Span) {
		if err != nil {
			p.config.Logger.Warn().Err(err).Msg("a spilled tile cannot be read; computing it again")
			p.lose(b)
			err = fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		waiting := b.loading
		b.loading = nil
		for _, then := range waiting {
			then(err)
		}
	})
}

// DeleteGarbage removes freed buffers from the scratch store, one batch at a time.
func (p *Pool) DeleteGarbage() {
	if len(p.garbage) == 0 || p.deleting {
		return
	}
	keys, store := p.garbage, p.config.Machine.Scratch()
	p.garbage, p.deleting = nil, true
	p.config.Runner.Do(env.Work{Label: "delete"}, func() error {
		return store.Delete(keys...)
	}, func(err error, _ env.Span) {
		if p.deleting = false; err != nil {
			p.config.Logger.Warn().Err(err).Msg("cannot delete spilled tiles")
		}
	})
}

func (p *Pool) key(b *Buffer) env.Key {
	return env.Key{Name: "spill " + strconv.FormatUint(p.config.Incarnation, 16), Index: b.spilled}
}
