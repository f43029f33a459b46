package host

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"unsafe"

	"github.com/troupe-array/troupe/actors/shared"
)

const (
	alignment = 64
	// heapBytes is the largest buffer that is cheaper to take from the Go heap.
	heapBytes   = 1 << 10
	smallSpares = 256
	// pageBytes is a multiple of every system's page size.
	pageBytes     = 64 << 10
	hugePageBytes = 2 << 20
	slabBytes     = 64 << 20
	// warmSlack is how far free memory may take the pool beyond its limit.
	warmSlack = 16 << 20
	// poison is not a plausible value of any dtype.
	poison = 0xF7
)

// buffers hands out tile memory from large mappings with huge pages. It reuses
// memory of any size before it touches more, since a page fault costs more than
// most kernels spend on the page.
type buffers struct {
	limit, used int64
	slabs       []slab
	// alone is set once shared memory has been refused.
	alone bool
	// Free memory is warm if it has been touched, and else cold.
	warm, cold spans
	active     bool
	// small has free buffers from the heap, by their capacity in units of the alignment.
	small [heapBytes/alignment + 1][][]byte
}

// A slab is one mapping. A shared one has no huge pages, so only tiles that another process will use lie there.
type slab struct {
	memory []byte
	shared bool
}

func newBuffers(limit int64) *buffers { return &buffers{limit: limit} }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func addressOf(buffer []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(buffer))) }

// aligned returns the part of a buffer that starts at a multiple of unit.
func aligned(buffer []byte, unit uintptr) []byte { return buffer[-addressOf(buffer)%unit:] }

// heapBuffer returns aligned memory that holds poison.
func heapBuffer(size int) []byte {
	buffer := aligned(make([]byte, size+alignment-1), alignment)[:size:size]
	spoil(buffer)
	return buffer
}

// spoil overwrites memory, so that whoever still reads it gets wrong answers.
func spoil(buffer []byte) {
	if len(buffer) > 0 {
		buffer[0] = poison
	}
	for n := 1; n < len(buffer); n *= 2 {
		copy(buffer[n:], buffer[:n])
	}
}

func (b *buffers) allocate(size int, share bool) []byte {
	if raceBuild {
		return heapBuffer(size) // the detector does not watch mapped memory
	}
	length := roundUp(size, alignment)
	if size <= heapBytes {
		spare := &b.small[length/alignment]
		if len(*spare) == 0 {
			return heapBuffer(length)[:size]
		}
		buffer := (*spare)[len(*spare)-1]
		*spare = (*spare)[:len(*spare)-1]
		return buffer[:size]
	}
	b.used, b.active = b.used+int64(length), true
	share = share && !b.alone
	s, ok := b.warm.take(length, b.ofKind(share))
	if !ok {
		s = b.takeCold(length, share)
	}
	return b.memory(s)[:size:size]
}

func (b *buffers) ofKind(share bool) func(slab int) bool {
	return func(slab int) bool { return b.slabs[slab].shared == share }
}

func (b *buffers) takeCold(length int, share bool) span {
	// Shared memory is several times as dear to touch again, and the next such task will want it.
	b.trimSparing(b.limit+warmSlack-b.used, b.limit/16)
	s, ok := b.cold.take(length, b.ofKind(share))
	if !ok {
		added := b.mapSlab(max(slabBytes, roundUp(length, hugePageBytes))+hugePageBytes, share)
		skipped := len(added.memory) - len(aligned(added.memory, hugePageBytes))
		b.cold.add(span{slab: len(b.slabs), lo: skipped, hi: len(added.memory)})
		b.slabs = append(b.slabs, added)
		s, _ = b.cold.take(length, b.ofKind(added.shared))
	}
	return s
}

func (b *buffers) mapSlab(size int, share bool) slab {
	if share {
		if memory := shared.Map(size); memory != nil {
			return slab{memory, true}
		}
		b.alone = true
	}
	return slab{memory: mapMemory(size)}
}

func (b *buffers) memory(s span) []byte { return b.slabs[s.slab].memory[s.lo:s.hi] }

func (b *buffers) free(buffer []byte) {
	if raceBuild {
		spoil(buffer)
		return
	}
	if len(buffer) <= heapBytes {
		if spare := &b.small[cap(buffer)/alignment]; len(*spare) < smallSpares {
			*spare = append(*spare, buffer)
		}
		return
	}
	at, length := addressOf(buffer), roundUp(len(buffer), alignment)
	index := slices.IndexFunc(b.slabs, func(s slab) bool { return at-addressOf(s.memory) < uintptr(len(s.memory)) })
	lo := int(at - addressOf(b.slabs[index].memory))
	b.warm.add(span{slab: index, lo: lo, hi: lo + length})
	if b.used -= int64(length); b.used > b.limit { // the limit has been lowered
		b.trim(warmSlack)
	}
}

func (b *buffers) setLimit(limit int64) {
	b.limit = limit
	b.trim(max(limit-b.used, 0) + warmSlack)
}

// trim gives warm memory back to the system until at most keep bytes are left.
func (b *buffers) trim(keep int64) { b.trimSparing(keep, 0) }

// trimSparing also leaves up to so many bytes of shared memory.
func (b *buffers) trimSparing(keep, spare int64) {
	keep = max(keep, 0)
	for i := len(b.warm.list) - 1; b.warm.bytes > keep; i-- {
		s := b.warm.list[i]
		length := int64(s.hi - s.lo)
		if b.slabs[s.slab].shared && length <= spare {
			keep, spare = keep+length, spare-length
			continue
		}
		b.warm.list, b.warm.bytes = slices.Delete(b.warm.list, i, i+1), b.warm.bytes-length
		// Its ends may share pages with cold neighbours.
		whole := b.cold.add(s)
		s.lo, s.hi = max(s.lo-pageBytes, whole.lo), min(s.hi+pageBytes, whole.hi)
		if s.hi-s.lo >= pageBytes {
			pages := aligned(b.memory(s), pageBytes)
			if pages = pages[:len(pages)/pageBytes*pageBytes]; b.slabs[s.slab].shared {
				shared.Discard(pages)
			} else {
				discardPages(pages)
			}
		}
	}
}

// trimIfIdle gives back all free memory if none was taken since the last call.
func (b *buffers) trimIfIdle() {
	if !b.active {
		b.trim(0)
	}
	b.active = false
}

func (b *buffers) close() {
	for _, s := range b.slabs {
		if s.shared {
			shared.Unmap(s.memory)
		} else {
			unmapMemory(s.memory)
		}
	}
	b.slabs = nil
}

// A span is a range of bytes in a slab.
type span struct{ slab, lo, hi int }

// spans is a sorted set of spans that do not touch.
type spans struct {
	list  []span
	bytes int64
}

// add returns the span that s has become part of.
func (ss *spans) add(s span) span {
	ss.bytes += int64(s.hi - s.lo)
	from := sort.Search(len(ss.list), func(i int) bool {
		return cmp.Or(cmp.Compare(ss.list[i].slab, s.slab), cmp.Compare(ss.list[i].hi, s.lo)) >= 0
	})
	to := from
	for ; to < len(ss.list) && ss.list[to].slab == s.slab && ss.list[to].lo <= s.hi; to++ {
		s.lo, s.hi = min(s.lo, ss.list[to].lo), max(s.hi, ss.list[to].hi)
	}
	ss.list = slices.Replace(ss.list, from, to, s)
	return s
}

// take cuts length bytes from the shortest span that has them, in a slab that suits. From the
// first, a small buffer would often split the room that a large one has just left for the next.
func (ss *spans) take(length int, suits func(slab int) bool) (span, bool) {
	best, least := -1, math.MaxInt
	for i := 0; i < len(ss.list) && least > length; i++ {
		if s := ss.list[i]; length <= s.hi-s.lo && s.hi-s.lo < least && suits(s.slab) {
			best, least = i, s.hi-s.lo
		}
	}
	if best < 0 {
		return span{}, false
	}
	s := ss.list[best]
	if ss.list[best].lo += length; least == length {
		ss.list = slices.Delete(ss.list, best, best+1)
	}
	ss.bytes -= int64(length)
	return span{slab: s.slab, lo: s.lo, hi: s.lo + length}, true
}
