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

// A parcel is a tile as it came out of frames: on the heap, and in pieces.
type parcel struct {
	job    uint64
	tile   tiles.Tile
	pieces [][]byte
	size   int64
}

func (p *parcel) copyTo(buffer []byte) {
	for _, piece := range p.pieces {
		buffer = buffer[copy(buffer, piece):]
	}
}

// postage is the credit that a tile takes. Small tiles cost more than their bytes.
func postage(size int64) int64 { return size + 256 }

// pack adds a tile to the outbox, which borrows its bytes until the step ends.
// The row's signal is the producing node's output, and its next node the reader.
// With byPrompt, each index of the tile's first axis has a row of its own.
func (l *link) pack(job uint64, t tiles.Tile, reader string, d *tiles.Dense, byPrompt bool) error {
	if l.frame == nil {
		l.frame = messages.NewFrameBuilder(partition)
	}
	var dims []int64
	for _, n := range d.Shape() {
		dims = append(dims, int64(n))
	}
	edge := messages.Edge{Signal: strconv.Itoa(t.Node) + "." + strconv.Itoa(t.Output), NextNode: reader}
	for piece := range pieces(messages.NewItem(l.producer, uint64(t.Index), messages.DType(d.DType()), dims, d.Bytes()), byPrompt) {
		edge.Items = []messages.Item{piece}
		if !l.frame.TryAdd(job, edge) {
			single, err := edge.Single(partition, job)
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
	l.usage.BytesSent += int64(len(d.Bytes()))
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
	nodeName, outputName, _ := strings.Cut(signal, ".")
	node, badNode := strconv.Atoi(nodeName)
	output, badOutput := strconv.Atoi(outputName)
	t := tiles.Tile{Node: node, Output: output, Index: int(item.ID)}
	if item.Offset == 0 {
		l.partial = &parcel{job: job, tile: t}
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
