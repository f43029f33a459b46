package troupe

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// partition names the frames that carry tiles.
const partition = "tiles"

// A parcel is a tile as it goes into frames or comes out: on the heap, and in pieces.
type parcel struct {
	job  uint64
	tile tiles.Tile
	// attempt is 0 unless the parcel has only the part that its receiver wanted in that attempt.
	attempt uint64
	pieces  [][]byte
	size    int64
}

// copyTo fills runs that together have the parcel's size.
func (p *parcel) copyTo(runs iter.Seq[[]byte]) {
	var piece []byte
	rest := p.pieces
	for run := range runs {
		for len(run) > 0 {
			if len(piece) == 0 {
				piece, rest = rest[0], rest[1:]
			}
			n := copy(run, piece)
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

// pack adds a parcel of one piece to the outbox, which takes over its bytes.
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
	for piece := range pieces(messages.NewItem(l.producer, uint64(p.tile.Index), messages.DType(dtype), dims, p.pieces[0]), byPrompt) {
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
	l.usage.BytesSent += int64(len(p.pieces[0]))
	l.list()
	return nil
}

// pieces cuts an item into the rows that carry it.
func pieces(item messages.Item, byPrompt bool) iter.Seq[messages.Item] {
	if !byPrompt || len(item.Dims) < 2 || item.Total == 0 {
		return item.Split()
	}
	return func(yield func(messages.Item) bool) {
		prompt := item
		for prompt.Data = range slices.Chunk(item.Data, int(item.Total/item.Dims[0])) {
			for piece := range prompt.Split() {
				if !yield(piece) {
					return
				}
			}
			prompt.Offset += int64(len(prompt.Data))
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
