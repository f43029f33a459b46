package messages

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// An Edge is what one request streams from a signal to the node that consumes
// it. It has items or inline values, never both.
type Edge struct {
	Signal, NextNode string
	Items            []Item
	Inline           *InlineValues
}

// Single returns the edge as a message of its own, which is how an edge travels
// when a frame refuses it. The message has its own copy of the data.
func (e Edge) Single(partition string, request uint64) (*SingleEdge, error) {
	if err := e.check(); err != nil {
		return nil, malformed("edge %q: %w", e.Signal, err)
	}
	return e.single(partition, request), nil
}

func (e *Edge) single(partition string, request uint64) *SingleEdge {
	single := &SingleEdge{
		Request: request, Partition: partition, Signal: e.Signal, NextNode: e.NextNode,
		Items: make([]*SingleItem, len(e.Items)),
	}
	for i, it := range e.Items {
		single.Items[i] = &SingleItem{
			Producer: it.Producer, Walk: it.Walk, Id: it.ID, DtypeName: wireDTypes[it.DType].name,
			Dims: slices.Clone(it.Dims), Strides: slices.Clone(it.Strides),
			Offset: it.Offset, Total: it.Total, Data: bytes.Clone(it.Data),
		}
	}
	if in := e.Inline; in != nil {
		single.Inline = &InlineValues{Producer: in.Producer, Walk: in.Walk, Values: slices.Clone(in.Values)}
	}
	return single
}

// Edge validates the message and returns its edge, which shares its memory.
func (x *SingleEdge) Edge() (Edge, error) {
	edge := Edge{Signal: x.GetSignal(), NextNode: x.GetNextNode(), Inline: x.GetInline()}
	edge.Items = slices.Grow(edge.Items, len(x.GetItems()))
	for i, it := range x.GetItems() {
		dtype, err := resolveDType(it.GetDtypeName())
		if err != nil {
			return Edge{}, malformed("edge %.64q: item %d: %w", edge.Signal, i, err)
		}
		edge.Items = append(edge.Items, Item{
			Producer: it.Producer, Walk: it.Walk, ID: it.Id, DType: dtype,
			Dims: it.Dims, Strides: it.Strides, Offset: it.Offset, Total: it.Total, Data: it.Data,
		})
	}
	if err := edge.check(); err != nil {
		return Edge{}, malformed("edge %.64q: %w", edge.Signal, err)
	}
	return edge, nil
}

func (e *Edge) check() error {
	if e.Inline != nil && len(e.Items) > 0 {
		return errors.New("has both items and values")
	}
	for i := range e.Items {
		if err := e.Items[i].check(); err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
	}
	return nil
}

// origin returns the producer and the walk that all the edge's data shares.
// It fails if there is no data, or no such pair.
func (e *Edge) origin() (producer *Producer, walk string, ok bool) {
	if len(e.Items) == 0 {
		return e.Inline.GetProducer(), e.Inline.GetWalk(), len(e.Inline.GetValues()) > 0
	}
	first := &e.Items[0]
	for i := 1; i < len(e.Items); i++ {
		if it := &e.Items[i]; it.Walk != first.Walk || !it.Producer.equal(first.Producer) {
			return nil, "", false
		}
	}
	return first.Producer, first.Walk, true
}

// equal is proto.Equal without the reflection, which would cost more than the
// rest of a row.
func (x *Producer) equal(y *Producer) bool {
	if x == y || x == nil || y == nil {
		return x == y
	}
	return x.Session == y.Session && x.Worker == y.Worker && x.Incarnation == y.Incarnation &&
		x.Node == y.Node && x.GroupSize == y.GroupSize && x.GroupRank == y.GroupRank
}

// encodable reports whether protobuf accepts the strings. One that it refused
// would take a whole frame with it.
func encodable(texts ...string) bool {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return false
		}
	}
	return true
}
