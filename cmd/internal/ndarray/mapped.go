package ndarray

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"weak"

	"github.com/dgraph-io/ristretto/v2/z"
	"github.com/dustin/go-humanize"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/format"
)

// A loop that updates a large array piece by piece would make a long chain of whole arrays. So a
// buffer that keeps being written becomes resident whatever its size: beyond the terms' memory, in a
// temporary file that is mapped. So may one that a loop keeps reading. The file's pages are then the system's cache, which gives way when memory is short.

// A mapping is the memory of one buffer, for as long as that has the file.
type mapping struct {
	owner weak.Pointer[buffer]
	file  *format.ScratchArray
	data  []byte
}

// mappings are undone only when no kernel runs, since a slice of one keeps nothing alive.
type mappings struct{ all []mapping }

// isRewritten reports whether small writes have cost a lazy buffer as much as storing it would, or will once it is too deep.
func (s *Space) isRewritten(b *buffer) bool {
	return b.writes > patience && !s.Unchecked && !s.Deferring && (b.writes > patience+b.bytes()/bytesPerJob || plans.IsDeep(2*b.value.Depth()))
}

// loadLarge makes a lazy buffer resident. The job is the same wherever the memory is, and so are the bits.
func (s *Space) loadLarge(b *buffer) {
	ctx, value := s.beforeJob(), s.Placed(b.order.toMemory(b.value))
	fresh := s.newBuffer(b.dtype, b.shape, b.order)
	s.allocate(fresh)
	Check(s.engine.Write(ctx, []*format.Target{format.Into(fresh.dense())}, []expr.Array{value}))
	if b.writes = 0; !direct.IsAtHand(b.value) || fresh.file != nil {
		b.value = expr.Array{}
	}
	if b.data, b.room, b.file, fresh.data = fresh.data, fresh.room, fresh.file, nil; b.file == nil {
		s.track(b)
	} else {
		s.mapped.all[len(s.mapped.all)-1].owner = weak.Make(b)
	}
}

// allocateMapped gives a buffer the memory of a new file.
func (s *Space) allocateMapped(b *buffer) {
	if s.mapped == nil {
		s.mapped = &mappings{}
		runtime.AddCleanup(s, func(m *mappings) { m.undo(func(mapping) bool { return true }) }, s.mapped)
	}
	file, err := format.NewScratchArray(b.dtype, b.memoryShape())
	if err == nil {
		err = reserve(file.File(), int64(b.bytes())) // a write to a mapping could report a full disk only by a signal
	}
	var data []byte
	if err == nil {
		data, err = z.Mmap(file.File(), true, int64(b.bytes()))
	}
	if err != nil {
		Check(fmt.Errorf("an array of %s is used piece by piece, and needs a temporary file: %v; point TMPDIR at a directory with room",
			humanize.IBytes(uint64(b.bytes())), err))
	}
	b.data, b.room, b.file = data, nil, file
	s.mapped.all = append(s.mapped.all, mapping{weak.Make(b), file, data})
	s.unswept += b.bytes()
	s.held += s.terms.Memory + 1 // so that the next call looks for mappings that have been left
}

// undoUnused frees the mappings that no buffer has. It accepts nil.
func (m *mappings) undoUnused() {
	if m != nil {
		m.undo(func(one mapping) bool {
			b := one.owner.Value()
			return b == nil || b.file != one.file
		})
	}
}

func (m *mappings) undo(unused func(mapping) bool) {
	m.all = slices.DeleteFunc(m.all, func(one mapping) bool { return unused(one) && z.Munmap(one.data) == nil })
}

func fillWithZeros(file *os.File, size int64) (err error) {
	zeros := make([]byte, min(size, 1<<20))
	for ; size > 0 && err == nil; size -= int64(len(zeros)) {
		_, err = file.Write(zeros[:min(size, int64(len(zeros)))])
	}
	return err
}
