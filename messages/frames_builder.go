package messages

import (
	"bytes"
	"slices"
)

// A FrameBuilder gathers a step's edges to one peer into an [EdgeFrame]. Keep
// one for each peer: it reuses its memory from frame to frame, so that a frame
// costs a fixed number of allocations. It is not safe for concurrent use.
type FrameBuilder struct {
	columns   EdgeFrame
	nameIndex map[string]uint32 // nil while scanning the names is quicker
	payloads  [][]byte
	size      int
}

// scannedNames is the longest table of names that is searched without a map.
const scannedNames = 8

// NewFrameBuilder returns an empty builder for the frames of a partition.
func NewFrameBuilder(partition string) *FrameBuilder {
	return &FrameBuilder{columns: EdgeFrame{Partition: partition}}
}

// Len returns the number of rows added since the last Build.
func (b *FrameBuilder) Len() int { return len(b.columns.Requests) }

// Size returns the bytes of data in those rows. See [FrameBytes].
func (b *FrameBuilder) Size() int { return b.size }

// TryAdd adds the edge as a row. It returns false and changes nothing if the
// edge is empty or malformed, if its items differ in walk or producer, or if its
// producer or its kind (items or values) is not that of the earlier rows. Send
// such an edge with [Edge.Single].
//
// The builder borrows the items' Data until Build. A Producer must not change
// once it has been added.
func (b *FrameBuilder) TryAdd(request uint64, edge Edge) bool {
	producer, walk, ok := edge.origin()
	if !ok || !b.accepts(producer, edge.Inline != nil) ||
		!encodable(edge.Signal, edge.NextNode, walk) || edge.check() != nil {
		return false
	}
	c := &b.columns
	c.Producer = producer
	c.Requests = append(c.Requests, request)
	c.SignalIndex = append(c.SignalIndex, b.intern(edge.Signal))
	c.NextNodeIndex = append(c.NextNodeIndex, b.intern(edge.NextNode))
	walkIndex := int32(noWalk)
	if walk != "" {
		walkIndex = int32(b.intern(walk))
	}
	c.WalkIndex = append(c.WalkIndex, walkIndex)

	values := edge.Inline.GetValues()
	c.Counts = append(c.Counts, uint32(len(edge.Items)+len(values)))
	c.Values = append(c.Values, values...)
	b.size += 8 * len(values)
	for i := range edge.Items {
		b.addItem(&edge.Items[i])
	}
	return true
}

func (b *FrameBuilder) accepts(producer *Producer, inline bool) bool {
	if b.Len() == 0 {
		return encodable(producer.GetSession(), producer.GetNode())
	}
	return producer.equal(b.columns.Producer) && inline == (len(b.columns.Values) > 0)
}

func (b *FrameBuilder) addItem(it *Item) {
	c := &b.columns
	dtypeName := wireDTypes[it.DType].name
	dtypeIndex := slices.Index(c.DtypeNames, dtypeName)
	if dtypeIndex < 0 {
		dtypeIndex = len(c.DtypeNames)
		c.DtypeNames = append(c.DtypeNames, dtypeName)
	}
	c.Ids = append(c.Ids, it.ID)
	c.DtypeIndex = append(c.DtypeIndex, uint32(dtypeIndex))
	c.Ranks = append(c.Ranks, uint32(len(it.Dims)))
	c.Offsets = append(c.Offsets, it.Offset)
	c.Lengths = append(c.Lengths, int64(len(it.Data)))
	c.Totals = append(c.Totals, it.Total)
	c.Dims = append(c.Dims, it.Dims...)
	c.Strides = append(c.Strides, it.Strides...)
	b.payloads = append(b.payloads, it.Data)
	b.size += len(it.Data)
}

// intern returns the name's place in the table, adding it if it is new.
func (b *FrameBuilder) intern(name string) uint32 {
	c := &b.columns
	if b.nameIndex == nil {
		if i := slices.Index(c.Names, name); i >= 0 {
			return uint32(i)
		}
	} else if i, ok := b.nameIndex[name]; ok {
		return i
	}
	c.Names = append(c.Names, name)
	if len(c.Names) > scannedNames {
		if b.nameIndex == nil {
			b.nameIndex = make(map[string]uint32)
		}
		for i := len(b.nameIndex); i < len(c.Names); i++ {
			b.nameIndex[c.Names[i]] = uint32(i)
		}
	}
	return uint32(len(c.Names) - 1)
}

// Build returns the frame, or nil if there are no rows, and empties the builder.
// The frame has its own copy of the data, unless that is one item of [FrameBytes], which it shares.
func (b *FrameBuilder) Build() *EdgeFrame {
	if b.Len() == 0 {
		return nil
	}
	c := &b.columns
	frame := &EdgeFrame{
		Partition: c.Partition, Producer: c.Producer,
		Names: drain(&c.Names), DtypeNames: drain(&c.DtypeNames),
		Requests: drain(&c.Requests), SignalIndex: condense(&c.SignalIndex), NextNodeIndex: condense(&c.NextNodeIndex),
		WalkIndex: condense(&c.WalkIndex), Counts: condense(&c.Counts),
		Ids: drain(&c.Ids), DtypeIndex: condense(&c.DtypeIndex), Ranks: condense(&c.Ranks),
		Offsets: condense(&c.Offsets), Lengths: condense(&c.Lengths), Totals: condense(&c.Totals),
		Dims: drain(&c.Dims), Strides: drain(&c.Strides),
		Payload: b.payload(), Values: drain(&c.Values),
	}
	clear(b.payloads)
	c.Producer, b.nameIndex, b.payloads, b.size = nil, nil, b.payloads[:0], 0
	return frame
}

func (b *FrameBuilder) payload() []byte {
	if len(b.payloads) == 1 && b.size == FrameBytes {
		return b.payloads[0]
	}
	return bytes.Join(b.payloads, nil)
}

// drain returns a copy of the column and empties it, keeping its memory.
func drain[T any](column *[]T) []T {
	full := slices.Clone(*column)
	*column = (*column)[:0]
	return full
}

// condense is drain for a column in which one entry may stand for all.
func condense[T comparable](column *[]T) []T {
	if entries := *column; len(entries) > 1 && slices.Equal(entries[1:], entries[:len(entries)-1]) {
		*column = entries[:1]
	}
	return drain(column)
}
