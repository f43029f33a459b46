package link

import (
	"iter"
	"strconv"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// Payloads reuses the memory of frames' payloads. It is safe for concurrent use.
type Payloads interface {
	Take(size int) []byte
	// Return takes bytes that nothing will read again.
	Return([]byte)
}

// heapPayloads leaves them to the collector.
type heapPayloads struct{}

func (heapPayloads) Take(size int) []byte { return make([]byte, size) }
func (heapPayloads) Return([]byte)        {}

// A Tile is one as it goes into frames or comes out: on the heap, and in pieces.
// Work may call its methods, while nothing else uses it.
type Tile struct {
	Job uint64
	ID  tiles.Tile
	// Attempt is 0 unless this is only the part that its receiver wanted in that attempt.
	Attempt uint64
	Size    int64

	pieces   [][]byte
	payloads Payloads
}

// NewTile returns one that is to be filled, and packed for this link.
func (l *Link) NewTile(job uint64, id tiles.Tile, size int64) *Tile {
	return &Tile{Job: job, ID: id, Size: size, payloads: l.endpoint.config.Payloads}
}

// CopyFrom fills the tile from runs that together have its size. Each piece but the last fills a frame.
func (t *Tile) CopyFrom(runs iter.Seq[[]byte]) {
	for left := int(t.Size); left > 0 || t.pieces == nil; left -= messages.FrameBytes {
		t.pieces = append(t.pieces, t.payloads.Take(min(left, messages.FrameBytes)))
	}
	t.pair(runs, func(run, piece []byte) int { return copy(piece, run) })
}

// MoveTo empties a tile that has arrived into runs that together have its size.
func (t *Tile) MoveTo(runs iter.Seq[[]byte]) {
	t.pair(runs, func(run, piece []byte) int { return copy(run, piece) })
	for _, piece := range t.pieces {
		t.payloads.Return(piece)
	}
}

// pair goes through the runs and the pieces side by side, by as many bytes as move returns.
func (t *Tile) pair(runs iter.Seq[[]byte], move func(run, piece []byte) int) {
	var piece []byte
	rest := t.pieces
	for run := range runs {
		for len(run) > 0 {
			if len(piece) == 0 {
				piece, rest = rest[0], rest[1:]
			}
			n := move(run, piece)
			run, piece = run[n:], piece[n:]
		}
	}
}

// signal names the producing node's output, and the attempt if there is one.
func (t *Tile) signal() string {
	signal := strconv.Itoa(t.ID.Node) + "." + strconv.Itoa(t.ID.Output)
	if t.Attempt != 0 {
		signal += "@" + strconv.FormatUint(t.Attempt, 10)
	}
	return signal
}
