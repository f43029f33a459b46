package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
)

// These are the fields on the way from a message of the remote package to the tiles in it. Package proto
// would copy the tiles at each of the two levels that are bytes, so they are cut out before it sees them.
const (
	batchField     = 1
	envelopesField = 3
	dataField      = 2
	frameField     = 7
	payloadField   = 18
)

// sharingCodec is gRPC's codec, except that it copies no tile to send it, and that a batch's
// envelopes share one copy of what was received.
type sharingCodec struct {
	encoding.CodecV2
	outgoing *cloakroom
}

func (t *transport) codec() sharingCodec {
	return sharingCodec{encoding.GetCodecV2(grpcproto.Name), &t.outgoing}
}

// frameBuffers are what gRPC reads its frames into. Its own pool clears each buffer first.
type frameBuffers struct{ free sync.Pool }

// http2FrameBytes is the largest frame that gRPC accepts.
const http2FrameBytes = 16 << 10

func (p *frameBuffers) Get(length int) *[]byte {
	buffer, _ := p.free.Get().(*[]byte)
	if buffer == nil || cap(*buffer) < length {
		buffer = new(make([]byte, max(length, http2FrameBytes)))
	}
	*buffer = (*buffer)[:length]
	return buffer
}

func (p *frameBuffers) Put(buffer *[]byte) { p.free.Put(buffer) }

func (c sharingCodec) Unmarshal(data mem.BufferSlice, into any) error {
	message, ok := into.(*remote.RemoteMessage)
	if !ok {
		return c.CodecV2.Unmarshal(data, into)
	}
	pieces := make([][]byte, len(data))
	for i, buffer := range data {
		pieces[i] = buffer.ReadOnlyData()
	}
	batch := &remote.MessageBatch{}
	return unmarshalAround(bytes.Join(pieces, nil), message, batchField, func(data []byte) error {
		message.MessageType = &remote.RemoteMessage_MessageBatch{MessageBatch: batch}
		return unmarshalAround(data, batch, envelopesField, func(data []byte) error {
			e := &remote.MessageEnvelope{}
			batch.Envelopes = append(batch.Envelopes, e)
			return unmarshalAround(data, e, dataField, shareInto(&e.MessageData))
		})
	})
}

// decodeEnvelope returns one whose frame shares data.
func decodeEnvelope(data []byte) (*messages.Envelope, error) {
	e := &messages.Envelope{}
	err := unmarshalAround(data, e, frameField, func(data []byte) error {
		e.Frame = &messages.EdgeFrame{}
		return unmarshalAround(data, e.Frame, payloadField, shareInto(&e.Frame.Payload))
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", messages.ErrMalformed, err)
	}
	return e, nil
}

func shareInto(field *[]byte) func([]byte) error {
	return func(data []byte) error {
		*field = data
		return nil
	}
}

// unmarshalAround merges all but one field into a message, and hands take each value of that one.
func unmarshalAround(data []byte, into proto.Message, field protowire.Number, take func([]byte) error) (err error) {
	var rest []byte
	for len(data) > 0 && err == nil {
		number, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			return protowire.ParseError(length)
		}
		if number == field && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(data)
			value, _ := protowire.ConsumeBytes(data[tag:])
			err = take(value)
		} else {
			rest = append(rest, data[:length]...)
		}
		data = data[length:]
	}
	return errors.Join(err, proto.UnmarshalOptions{Merge: true}.Unmarshal(rest, into))
}
