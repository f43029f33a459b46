package sim

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/checkpoint"
)

// failuresInRow bounds a run of failed writes. A disk that keeps failing rightly fails the job.
const failuresInRow = 3

// A store holds tiles in memory, with checksums as on disk.
type store struct {
	mu       sync.Mutex
	arrays   map[string]map[int]storedTile
	failures int
}

type storedTile struct {
	data []byte
	sum  uint64
}

func newStore() *store { return &store{arrays: map[string]map[int]storedTile{}} }

// A disk is a store as one machine sees it. It implements [env.Store].
type disk struct {
	*store
	machine *machine
}

// strikes is never true for the driver, whose callers use its stores from outside the simulation.
func (d disk) strikes(kind Kind) bool {
	if d.machine.number == driver {
		return false
	}
	w := d.machine.world
	f := w.fault(kind, d.machine.number)
	return f != nil && w.random.Float64() < f.rate
}

func (d disk) Put(records ...env.Record) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failures < failuresInRow && d.strikes(FailedWrite) {
		d.failures++
		records, err = records[:len(records)/2], errors.New("a simulated write failed")
	} else {
		d.failures = 0
	}
	for _, r := range records {
		tile := storedTile{bytes.Clone(r.Data), xxh3.Hash(r.Data)}
		switch {
		case len(tile.data) == 0:
		case d.strikes(TornWrite):
			tile.data = tile.data[:len(tile.data)/2]
		case d.strikes(CorruptWrite):
			tile.data[d.machine.world.random.IntN(len(tile.data))] ^= 1
		}
		if d.arrays[r.Key.Name] == nil {
			d.arrays[r.Key.Name] = map[int]storedTile{}
		}
		d.arrays[r.Key.Name][r.Key.Index] = tile
	}
	return err
}

var errDiskFull = errors.New("the simulated disk is full")

// A spillDisk is one worker's own, and nothing evicts from it.
type spillDisk struct{ disk }

func (d spillDisk) Put(records ...env.Record) error {
	if d.machine.world.fault(FullDisk, d.machine.number) != nil {
		return errDiskFull
	}
	return d.disk.Put(records...)
}

// Get halts the run on a missing tile. The worker would compute it again, which would hide the bug.
func (d spillDisk) Get(key env.Key, into []byte) error {
	err := d.disk.Get(key, into)
	if errors.Is(err, checkpoint.ErrMissing) {
		d.machine.world.halt(fmt.Errorf("%w: on %s, spilled %w", ErrLost, machineName(d.machine.number), err))
	}
	return err
}

func (s *store) Get(key env.Key, into []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	tile, ok := s.arrays[key.Name][key.Index]
	if !ok {
		return fmt.Errorf("tile %d is %w", key.Index, checkpoint.ErrMissing)
	}
	if copy(into, tile.data); len(tile.data) != len(into) || xxh3.Hash(tile.data) != tile.sum {
		return fmt.Errorf("tile %d is %w", key.Index, checkpoint.ErrDamaged)
	}
	return nil
}

func (s *store) List(name string) ([]int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.arrays[name])), nil
}

func (s *store) Delete(keys ...env.Key) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		delete(s.arrays[key.Name], key.Index)
	}
	return nil
}

func (s *store) evict(chosen func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.arrays)) {
		if chosen() {
			delete(s.arrays, name)
		}
	}
}
