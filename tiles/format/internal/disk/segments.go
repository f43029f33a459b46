package disk

import (
	"cmp"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
)

const (
	// A segment is a nameless file that holds many, so that they need one descriptor.
	segmentBytes, largestExtent = 1 << 30, 128 << 20
	// Its disk is given back by whole slabs. A hole for each small extent would leave
	// so many fragments that closing the file could take a minute.
	slabBytes = 2 << 20
)

// segments has those that are being filled, and guards them all.
var segments = struct {
	sync.Mutex
	filling map[lane]*segment
}{filling: map[lane]*segment{}}

// Writes to one file take turns, so each directory has up to so many segments that are filled side by side.
const lanes = 4

type lane struct {
	dir    string
	number int
}

// quietest is the first lane whose segment has the fewest writes under way.
func quietest(dir string) lane {
	best, fewest := lane{}, math.MaxInt32
	for number := range lanes {
		writes := 0
		if s := segments.filling[lane{dir, number}]; s != nil {
			writes = int(s.writes.Load())
		}
		if writes < fewest {
			best, fewest = lane{dir, number}, writes
		}
	}
	return best
}

type segment struct {
	file    *os.File
	lane    lane
	writes  atomic.Int32
	size    int64
	extents int
	// users counts the extents in each slab, and the end of the file as one more.
	users []int32
}

// append makes room for an extent.
func (s *segment) append(size int64) (offset int64) {
	offset, s.size, s.extents = s.size, s.size+size, s.extents+1
	// The extent takes over from the old end.
	for int64(len(s.users)) <= s.size/slabBytes {
		s.users = append(s.users, 1)
	}
	s.users[s.size/slabBytes]++
	return offset
}

// leave takes an extent from its slabs, and gives the range of those that are now unused.
func (s *segment) leave(offset, size int64) (from, to int64) {
	first, last := offset/slabBytes, (offset+size)/slabBytes
	for slab := first; slab <= last; slab++ {
		s.users[slab]--
	}
	if s.users[first] > 0 {
		first++
	}
	if s.users[last] > 0 {
		last--
	}
	return first * slabBytes, (last + 1) * slabBytes
}

// An extent is a file's bytes in a segment.
type extent struct {
	*io.SectionReader
	in *segment
}

// stash has fill write so many bytes to a new extent.
func stash(dir string, size int64, fill func(io.Writer) error) (*File, error) {
	dir = cmp.Or(dir, TempDir())
	segments.Lock()
	at := quietest(dir)
	s := segments.filling[at]
	if s == nil || s.size >= segmentBytes {
		f, err := Nameless(dir)
		if err != nil {
			segments.Unlock()
			return nil, err
		}
		s = &segment{file: f, lane: at}
		segments.filling[at] = s
	}
	offset := s.append(size)
	s.writes.Add(1)
	defer s.writes.Add(-1)
	segments.Unlock()
	e := &extent{io.NewSectionReader(s.file, offset, size), s}
	if err := fill(io.NewOffsetWriter(s.file, offset)); err != nil {
		e.release()
		return nil, withoutRoom(err)
	}
	return &File{SectionReader: e.SectionReader, release: e.release}, nil
}

func (e *extent) release() {
	_, offset, size := e.Outer()
	segments.Lock()
	from, to := e.in.leave(offset, size)
	segments.Unlock()
	// That takes long for a large one, and the file stays open while it is counted.
	if from < to {
		freeRange(e.in.file, from, to-from)
	}
	segments.Lock()
	defer segments.Unlock()
	if e.in.extents--; e.in.extents > 0 {
		return
	}
	if _ = e.in.file.Close(); segments.filling[e.in.lane] == e.in { // nothing in it is wanted
		delete(segments.filling, e.in.lane)
	}
}

// Stash copies contents to a temporary file that it shares with others, in dir or else in [TempDir].
func Stash(dir string, contents *io.SectionReader) (*File, error) {
	return stash(dir, contents.Size(), func(w io.Writer) error {
		copied, err := io.CopyBuffer(w, contents, make([]byte, min(contents.Size()+1, smallFile)))
		if err == nil && copied < contents.Size() {
			err = io.ErrUnexpectedEOF
		}
		return err
	})
}

// StashBytes is [Stash] of what is in memory.
func StashBytes(dir string, data []byte) (*File, error) {
	return stash(dir, int64(len(data)), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
