package link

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

// Pack adds a tile to the outbox, which takes over its bytes.
// The row's next node is the reader.
// With byPrompt, each index of the tile's first axis has a row of its own.
func (l *Link) Pack(t *Tile, reader string, dtype tiles.DType, shape []int, byPrompt bool) error {
	if l.frame == nil {
		l.frame = messages.NewFrameBuilder(partition)
	}
	var dims []int64
	for _, n := range shape {
		dims = append(dims, int64(n))
	}
	edge := messages.Edge{Signal: t.signal(), NextNode: reader}
	for piece := range t.rows(messages.NewItem(l.endpoint.producer, uint64(t.ID.Index), messages.DType(dtype), dims, nil), byPrompt) {
		if len(piece.Data) == messages.FrameBytes && l.frame.Len() > 0 {
			l.Flush() // alone in a frame, it is not copied
		}
		edge.Items = []messages.Item{piece}
		if !l.frame.TryAdd(t.Job, edge) {
			single, err := edge.Single(partition, t.Job)
			if err != nil {
				return err
			}
			l.singles = append(l.singles, single)
			l.Flush()
		}
		if l.frame.Size() >= messages.FrameBytes {
			l.Flush()
		}
	}
	l.endpoint.config.Usage.BytesSent += t.Size
	l.list()
	return nil
}

// rows yields the item with each stretch of the tile's bytes that a row carries.
func (t *Tile) rows(item messages.Item, byPrompt bool) iter.Seq[messages.Item] {
	item.Total = t.Size
	prompt := max(t.Size, 1)
	if byPrompt && len(item.Dims) > 1 && t.Size > 0 {
		prompt = t.Size / item.Dims[0]
	}
	return func(yield func(messages.Item) bool) {
		for _, piece := range t.pieces {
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

// Unpack passes deliver each tile that an envelope completes.
func (l *Link) Unpack(e *messages.Envelope, deliver func(*Tile)) error {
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
func (l *Link) join(job uint64, signal string, item messages.Item, deliver func(*Tile)) error {
	name, attemptName, _ := strings.Cut(signal, "@")
	nodeName, outputName, _ := strings.Cut(name, ".")
	attempt, _ := strconv.ParseUint(attemptName, 10, 64)
	node, badNode := strconv.Atoi(nodeName)
	output, badOutput := strconv.Atoi(outputName)
	id := tiles.Tile{Node: node, Output: output, Index: int(item.ID)}
	if item.Offset == 0 {
		l.partial = &Tile{Job: job, ID: id, Attempt: attempt, payloads: l.endpoint.config.Payloads}
	}
	t := l.partial
	if badNode != nil || badOutput != nil || t == nil || t.Job != job || t.ID != id || t.Size != item.Offset {
		return fmt.Errorf("%w: a piece of signal %.32q belongs to no tile", messages.ErrMalformed, signal)
	}
	t.pieces = append(t.pieces, item.Data)
	if t.Size += int64(len(item.Data)); t.Size == item.Total {
		l.partial = nil
		deliver(t)
	}
	return nil
}
