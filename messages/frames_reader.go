package messages

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// noWalk is the walk index of a row that has none.
const noWalk = -1

// A FrameReader reads a frame that has been validated, so nothing it does can
// fail. All that it returns shares the frame's memory, unless it says otherwise.
type FrameReader struct {
	frame  *EdgeFrame
	dtypes []DType
}

// ReadFrame validates the whole frame, which must not change afterwards.
// An error wraps [ErrMalformed].
func ReadFrame(frame *EdgeFrame) (*FrameReader, error) {
	if frame == nil {
		return nil, malformed("no frame")
	}
	r := &FrameReader{frame: frame, dtypes: make([]DType, len(frame.DtypeNames))}
	for i, name := range frame.DtypeNames {
		var err error
		if r.dtypes[i], err = resolveDType(name); err != nil {
			return nil, malformed("frame: %w", err)
		}
	}
	if err := r.checkRows(); err != nil {
		return nil, malformed("frame: %w", err)
	}
	if err := r.checkItems(); err != nil {
		return nil, malformed("frame: %w", err)
	}
	return r, nil
}

func (r *FrameReader) checkRows() error {
	f := r.frame
	if err := checkColumns("row", len(f.Requests), len(f.SignalIndex), len(f.NextNodeIndex),
		len(f.WalkIndex), len(f.Counts)); err != nil {
		return err
	}
	names, counted := int64(len(f.Names)), int64(0)
	for i := range f.Requests {
		count, walk := entry(f.Counts, i), int64(entry(f.WalkIndex, i))
		if walk < noWalk || max(int64(entry(f.SignalIndex, i)), int64(entry(f.NextNodeIndex, i)), walk) >= names {
			return fmt.Errorf("row %d refers to a name outside a table of %d", i, names)
		}
		if count == 0 {
			return fmt.Errorf("row %d is empty", i)
		}
		counted += int64(count)
	}
	if len(f.Ids) > 0 && len(f.Values) > 0 {
		return errors.New("has both items and values")
	}
	if held := len(f.Ids) + len(f.Values); counted != int64(held) {
		return fmt.Errorf("rows count %d items or values, but there are %d", counted, held)
	}
	return nil
}

func (r *FrameReader) checkItems() error {
	f := r.frame
	if err := checkColumns("item", len(f.Ids), len(f.DtypeIndex), len(f.Ranks),
		len(f.Offsets), len(f.Lengths), len(f.Totals)); err != nil {
		return err
	}
	if len(f.Dims) != len(f.Strides) {
		return fmt.Errorf("axis columns have %d dims but %d strides", len(f.Dims), len(f.Strides))
	}
	var (
		at cursor
		it Item
	)
	for i := range f.Ids {
		rank, length := entry(f.Ranks, i), entry(f.Lengths, i)
		switch {
		case int64(entry(f.DtypeIndex, i)) >= int64(len(r.dtypes)):
			return fmt.Errorf("item %d refers to a dtype outside a table of %d", i, len(r.dtypes))
		case int64(rank) > int64(len(f.Dims)-at.dim):
			return fmt.Errorf("item %d has %d axes, but %d are left", i, rank, len(f.Dims)-at.dim)
		case length < 0 || length > int64(len(f.Payload)-at.payload):
			return fmt.Errorf("item %d has %d bytes, but %d are left", i, length, len(f.Payload)-at.payload)
		}
		r.readItem(&it, &at)
		if err := it.check(); err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
	}
	if at.dim != len(f.Dims) || at.payload != len(f.Payload) {
		return fmt.Errorf("%d axes and %d bytes belong to no item", len(f.Dims)-at.dim, len(f.Payload)-at.payload)
	}
	return nil
}

func checkColumns(kind string, want int, lengths ...int) error {
	for _, length := range lengths {
		if length != want && length != min(1, want) {
			return fmt.Errorf("one of the %s columns has %d entries, not %d", kind, length, want)
		}
	}
	return nil
}

// entry reads a column in which one entry may stand for all.
func entry[T any](column []T, i int) T { return column[min(i, len(column)-1)] }

// A cursor is an item's place in the item, axis and payload columns.
type cursor struct{ item, dim, payload int }

func (c *cursor) advance(f *EdgeFrame) {
	c.dim += int(entry(f.Ranks, c.item))
	c.payload += int(entry(f.Lengths, c.item))
	c.item++
}

// readItem sets what the item columns say about it, and moves to the next item.
func (r *FrameReader) readItem(it *Item, at *cursor) {
	f, from := r.frame, *at
	at.advance(f)
	it.ID, it.DType = f.Ids[from.item], r.dtypes[entry(f.DtypeIndex, from.item)]
	it.Dims, it.Strides = f.Dims[from.dim:at.dim:at.dim], f.Strides[from.dim:at.dim:at.dim]
	it.Offset, it.Total = entry(f.Offsets, from.item), entry(f.Totals, from.item)
	it.Data = f.Payload[from.payload:at.payload:at.payload]
}

// A Row is one request's edge in a frame. Rows come from [FrameReader.Rows].
type Row struct {
	Index            int
	Request          uint64
	Signal, NextNode string
	// The row has entries [Start, Start+Count) of each item column, or of the
	// values. Its dims and strides begin at DimStart.
	Start, Count, DimStart int

	reader       *FrameReader
	payloadStart int
}

// Rows yields the rows in the order in which they were added.
func (r *FrameReader) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		f := r.frame
		var at cursor
		for i, request := range f.Requests {
			count := entry(f.Counts, i)
			if !yield(Row{
				Index: i, Request: request,
				Signal: f.Names[entry(f.SignalIndex, i)], NextNode: f.Names[entry(f.NextNodeIndex, i)],
				Start: at.item, Count: int(count), DimStart: at.dim, reader: r, payloadStart: at.payload,
			}) {
				return
			}
			if len(f.Values) > 0 {
				at.item += int(count)
				continue
			}
			for range count {
				at.advance(f)
			}
		}
	}
}

// Walk returns the phase of the producer's graph, or "" if the row has none.
func (row *Row) Walk() string {
	f := row.reader.frame
	if i := entry(f.WalkIndex, row.Index); i != noWalk {
		return f.Names[i]
	}
	return ""
}

// Items yields the row's items as they were added. A row of values has none.
func (row *Row) Items() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		f := row.reader.frame
		if len(f.Values) > 0 {
			return
		}
		at := cursor{item: row.Start, dim: row.DimStart, payload: row.payloadStart}
		it := Item{Producer: f.Producer, Walk: row.Walk()}
		for range row.Count {
			row.reader.readItem(&it, &at)
			if !yield(it) {
				return
			}
		}
	}
}

// Values returns the row's inline values. A row of items has none.
func (row *Row) Values() []int64 {
	if values := row.reader.frame.Values; len(values) > 0 {
		return slices.Clip(values[row.Start : row.Start+row.Count])
	}
	return nil
}

// Edge returns the edge that was added as this row.
func (row *Row) Edge() Edge {
	edge := Edge{Signal: row.Signal, NextNode: row.NextNode, Items: slices.Collect(row.Items())}
	if values := row.Values(); values != nil {
		edge.Inline = &InlineValues{Producer: row.reader.frame.Producer, Walk: row.Walk(), Values: values}
	}
	return edge
}

// Single returns the row as the message that would have carried it alone. The
// message has its own copy of the data, so parking it does not keep the frame.
func (row *Row) Single() *SingleEdge {
	edge := row.Edge()
	return edge.single(row.reader.frame.Partition, row.Request)
}
