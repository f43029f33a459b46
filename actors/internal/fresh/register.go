package fresh

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/checkpoint"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// A register's record 0 has its epoch and its count of pages, and is written last. Record 2p+1 has
// the size of page p, and record 2p+2 the page: the epoch, and notes. A note is what one task read
// from one source: the place of that among the node's, a length, and so many bytes of readings.
const (
	// registerFormat is part of the name, so that a record of another format is never found.
	registerFormat = "digests 1"
	epochBytes     = 8
	// unwrittenLimit bounds the notes that wait in memory.
	unwrittenLimit = 1 << 20
)

// errStale means that a register does not show its tiles to be up to date.
var errStale = errors.New("stale")

type register struct {
	registry    *Registry
	name, label string
	epoch       [epochBytes]byte
	// sources are the node's files in order, and places has the place there for each of the program's indices.
	sources []*format.Source
	places  map[int]int

	// The registry's lock guards the rest. Noted has a hash of each note, and pending those that the store lacks.
	noted   map[uint64]bool
	pending []byte
	listed  bool
}

type note struct {
	place    int
	readings []byte
}

func (n note) key() uint64 { return xxh3.HashSeed(n.readings, uint64(n.place)) }

func (g *register) add(index int, source *format.Source) {
	if _, known := g.places[index]; !known {
		g.places[index], g.sources = len(g.sources), append(g.sources, source)
	}
}

func (g *register) get(index int, into []byte) error {
	err := g.registry.store.Get(env.Key{Name: g.name, Index: index}, into)
	if errors.Is(err, checkpoint.ErrMissing) || errors.Is(err, checkpoint.ErrDamaged) {
		return errStale
	}
	return err
}

func (g *register) head() (epoch [epochBytes]byte, pages int, _ error) {
	var head [epochBytes + 8]byte
	err := g.get(0, head[:])
	return [epochBytes]byte(head[:]), int(binary.LittleEndian.Uint64(head[epochBytes:])), err
}

// put makes a page the last of so many, unless there are none.
func (g *register) put(pages int, page []byte) error {
	record := func(index int, data []byte) env.Record {
		return env.Record{Key: env.Key{Name: g.name, Index: index}, Data: data, Label: g.label, Lasting: true}
	}
	var records []env.Record
	if pages > 0 {
		records = append(records, record(2*pages-1, binary.LittleEndian.AppendUint64(nil, uint64(len(page)))), record(2*pages, page))
	}
	records = append(records, record(0, binary.LittleEndian.AppendUint64(g.epoch[:], uint64(pages))))
	if err := troupe.Retry(func() error { return g.registry.store.Put(records...) }); err != nil {
		return fmt.Errorf("cannot write the checkpoint: %w", err)
	}
	return nil
}

// open takes up the stored register if the files bear it out, and else starts a new epoch.
func (g *register) open(ctx context.Context, fingerprint []byte) error {
	g.name, g.noted = string(fingerprint)+registerFormat, map[uint64]bool{}
	epoch, pages, err := g.head()
	g.epoch = epoch
	for p := 0; p < pages && err == nil; p++ {
		err = g.verifyPage(ctx, p)
	}
	if !errors.Is(err, errStale) {
		return err
	}
	clear(g.noted)
	_, _ = rand.Read(g.epoch[:]) // it never fails
	g.registry.writing.Lock()
	defer g.registry.writing.Unlock()
	return g.put(0, nil)
}

func (g *register) page(p int) (notes []note, _ error) {
	var size [8]byte
	if err := g.get(2*p+1, size[:]); err != nil {
		return nil, err
	}
	page := make([]byte, binary.LittleEndian.Uint64(size[:]))
	if err := g.get(2*p+2, page); err != nil {
		return nil, err
	}
	page, ok := bytes.CutPrefix(page, g.epoch[:])
	for ok && len(page) >= 8 {
		place, length := int(binary.LittleEndian.Uint32(page)), int(binary.LittleEndian.Uint32(page[4:]))
		if page = page[8:]; place >= len(g.sources) || length > len(page) {
			return nil, errStale
		}
		notes, page = append(notes, note{place, page[:length]}), page[length:]
	}
	if !ok {
		return nil, errStale
	}
	return notes, nil
}

func (g *register) verifyPage(ctx context.Context, p int) error {
	notes, err := g.page(p)
	for _, n := range notes {
		g.noted[n.key()] = true
	}
	var mu sync.Mutex
	verify := func(lo, hi int) {
		failure := troupe.Safely(func() error { return g.verify(ctx, notes[lo:hi]) })
		mu.Lock()
		defer mu.Unlock()
		err = cmp.Or(err, failure)
	}
	if divider := g.registry.divider; divider != nil && len(notes) > 1 {
		divider.Divide(len(notes), 1, verify)
	} else {
		verify(0, len(notes))
	}
	return err
}

// buffers holds the *[]byte into which regions are read again.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (g *register) verify(ctx context.Context, notes []note) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for _, n := range notes {
		source, key := g.sources[n.place], xxh3.Hash(n.readings)
		current := &g.registry.loadOf(source).current
		// Nothing would show that a foreign array has changed since it was last read.
		if _, known := current.Load(key); known && !source.IsForeign() {
			continue
		}
		readings, err := regions.DecodeReadings(n.readings)
		if err != nil {
			return errStale
		}
		for _, r := range readings {
			size := r.Region.Size() * source.DType().Size()
			if len(*buffer) < size {
				*buffer = tiles.NewDense(tiles.Uint8, size).Bytes()
			}
			data := (*buffer)[:size]
			if err := cmp.Or(context.Cause(ctx), source.ReadRegion(r.Region, tiles.WrapBytes(source.DType(), data, r.Region.Shape()...))); err != nil {
				return err
			}
			if xxh3.Hash(data) != r.Digest {
				return errStale
			}
		}
		current.Store(key, nil)
	}
	return nil
}

// Record is as a [regions.Recorder]'s. The store has the readings after the next [Registry.Flush].
func (registers Registers) Record(node int, encoded []byte) error {
	g := registers[node]
	readings, err := regions.DecodeReadings(encoded)
	if g == nil || err != nil {
		return cmp.Or(err, fmt.Errorf("%w: node %d is not watched", messages.ErrMalformed, node))
	}
	byPlace := map[int][]byte{}
	for _, r := range readings {
		if place, ok := g.places[r.Source]; ok {
			r.Source = 0 // another program numbers its sources otherwise
			byPlace[place] = r.Append(byPlace[place])
		}
	}
	full := false
	for _, place := range slices.Sorted(maps.Keys(byPlace)) {
		full = g.note(note{place, byPlace[place]})
	}
	if full {
		return g.registry.Flush()
	}
	return nil
}

// note reports whether too much now waits in memory.
func (g *register) note(n note) (full bool) {
	r := g.registry
	r.loadOf(g.sources[n.place]).current.Store(xxh3.Hash(n.readings), nil)
	r.mu.Lock()
	defer r.mu.Unlock()
	if g.noted[n.key()] {
		return false
	}
	if g.noted[n.key()] = true; !g.listed {
		g.listed, r.unwritten = true, append(r.unwritten, g)
	}
	before := len(g.pending)
	g.pending = binary.LittleEndian.AppendUint32(g.pending, uint32(n.place))
	g.pending = append(binary.LittleEndian.AppendUint32(g.pending, uint32(len(n.readings))), n.readings...)
	r.unwrittenBytes += len(g.pending) - before
	return r.unwrittenBytes > unwrittenLimit
}

// flush adds a page, unless another job has ended the epoch, whose tiles can then never be found again.
func (g *register) flush() error {
	r := g.registry
	r.mu.Lock()
	notes := g.pending
	r.mu.Unlock()
	epoch, pages, err := g.head()
	if err == nil && epoch == g.epoch {
		err = g.put(pages+1, slices.Concat(epoch[:], notes))
	}
	if err != nil && !errors.Is(err, errStale) {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	g.pending, r.unwrittenBytes = slices.Clone(g.pending[len(notes):]), r.unwrittenBytes-len(notes)
	return nil
}
