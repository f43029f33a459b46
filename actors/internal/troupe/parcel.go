package troupe

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// partition names the frames that carry tiles.
const partition = "tiles"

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

// A parcel is a tile as it goes into frames or comes out: on the heap, and in pieces.
type parcel struct {
	job  uint64
	tile tiles.Tile
	// attempt is 0 unless the parcel has only the part that its receiver wanted in that attempt.
	attempt uint64
	pieces  [][]byte
	size    int64
}

// copyFrom fills the parcel from runs that together have its size. Each piece but the last fills a frame.
func (p *parcel) copyFrom(runs iter.Seq[[]byte], payloads Payloads) {
	for left := int(p.size); left > 0 || p.pieces == nil; left -= messages.FrameBytes {
		p.pieces = append(p.pieces, payloads.Take(min(left, messages.FrameBytes)))
	}
	p.pair(runs, func(run, piece []byte) int { return copy(piece, run) })
}

// copyTo is its inverse.
func (p *parcel) copyTo(runs iter.Seq[[]byte]) {
	p.pair(runs, func(run, piece []byte) int { return copy(run, piece) })
}

// pair goes through the runs and the pieces side by side, by as many bytes as move returns.
func (p *parcel) pair(runs iter.Seq[[]byte], move func(run, piece []byte) int) {
	var piece []byte
	rest := p.pieces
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
func (p *parcel) signal() string {
	signal := strconv.Itoa(p.tile.Node) + "." + strconv.Itoa(p.tile.Output)
	if p.attempt != 0 {
		signal += "@" + strconv.FormatUint(p.attempt, 10)
	}
	return signal
}

// postage is the credit that a tile takes. Small tiles cost more than their bytes.
func postage(size int64) int64 { return size + 256 }

// pack adds a parcel to the outbox, which takes over its bytes.
// The row's next node is the reader.
// With byPrompt, each index of the tile's first axis has a row of its own.
func (l *link) pack(p *parcel, reader string, dtype tiles.DType, shape []int, byPrompt bool) error {
	if l.frame == nil {
		l.frame = messages.NewFrameBuilder(partition)
	}
	var dims []int64
	for _, n := range shape {
		dims = append(dims, int64(n))
	}
	edge := messages.Edge{Signal: p.signal(), NextNode: reader}
	for piece := range p.rows(messages.NewItem(l.producer, uint64(p.tile.Index), messages.DType(dtype), dims, nil), byPrompt) {
		if len(piece.Data) == messages.FrameBytes && l.frame.Len() > 0 {
			l.seal() // alone in a frame, it is not copied
		}
		edge.Items = []messages.Item{piece}
		if !l.frame.TryAdd(p.job, edge) {
			single, err := edge.Single(partition, p.job)
			if err != nil {
				return err
			}
			l.singles = append(l.singles, single)
			l.seal()
		}
		if l.frame.Size() >= messages.FrameBytes {
			l.seal()
		}
	}
	l.usage.BytesSent += p.size
	l.list()
	return nil
}

// rows yields the item with each stretch of the parcel's bytes that a row carries.
func (p *parcel) rows(item messages.Item, byPrompt bool) iter.Seq[messages.Item] {
	item.Total = p.size
	prompt := max(p.size, 1)
	if byPrompt && len(item.Dims) > 1 && p.size > 0 {
		prompt = p.size / item.Dims[0]
	}
	return func(yield func(messages.Item) bool) {
		for _, piece := range p.pieces {
			for more := true; more; more = len(piece) > 0 {
				n := min(int64(len(piece)), prompt-item.Offset%prompt)
				if item.Data, piece = piece[:n], piece[n:]; !yield(item) {
					return
				}
				item.Offset += n
			}
		}
	}
}

// unpack passes deliver each tile that an envelope completes.
func (l *link) unpack(e *messages.Envelope, deliver func(*parcel)) error {
	if e.Frame != nil {
		frame, err := messages.ReadFrame(e.Frame)
		if err != nil {
			return err
		}
		for row := range frame.Rows() {
			for item := range row.Items() {
				err = errors.Join(err, l.join(row.Request, row.Signal, item, deliver))
			}
		}
		if err != nil {
			return err
		}
	}
	for _, single := range e.Singles {
		edge, err := single.Edge()
		for _, item := range edge.Items {
			err = errors.Join(err, l.join(single.Request, edge.Signal, item, deliver))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// join adds a piece to its tile. A link carries one tile's pieces in a row.
func (l *link) join(job uint64, signal string, item messages.Item, deliver func(*parcel)) error {
	name, attemptName, _ := strings.Cut(signal, "@")
	nodeName, outputName, _ := strings.Cut(name, ".")
	attempt, _ := strconv.ParseUint(attemptName, 10, 64)
	node, badNode := strconv.Atoi(nodeName)
	output, badOutput := strconv.Atoi(outputName)
	t := tiles.Tile{Node: node, Output: output, Index: int(item.ID)}
	if item.Offset == 0 {
		l.partial = &parcel{job: job, tile: t, attempt: attempt}
	}
	p := l.partial
	if badNode != nil || badOutput != nil || p == nil || p.job != job || p.tile != t || p.size != item.Offset {
		return fmt.Errorf("%w: a piece of signal %.32q belongs to no tile", messages.ErrMalformed, signal)
	}
	p.pieces = append(p.pieces, item.Data)
	if p.size += int64(len(item.Data)); p.size == item.Total {
		l.partial = nil
		deliver(p)
	}
	return nil
}
