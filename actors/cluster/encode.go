package cluster

import (
	"errors"
	"sync"

	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/troupe-array/troupe/messages"
)

// A cloakroom holds envelopes while the remote package, which would copy their tiles twice, batches their tickets.
type cloakroom struct {
	mu   sync.Mutex
	last uint64
	held map[uint64]*messages.Envelope
}

// A ticket has the type of an envelope, since the batch names that.
type ticket struct{ *messages.Envelope }

// Deserialize is never called, since no ticket leaves its process.
func (ticket) Deserialize() (remote.RootSerializable, error) { return nil, errors.ErrUnsupported }

func (c *cloakroom) deposit(e *messages.Envelope) ticket {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last++; c.held == nil {
		c.held = map[uint64]*messages.Envelope{}
	}
	c.held[c.last] = e
	return ticket{&messages.Envelope{Sequence: c.last}}
}

func (c *cloakroom) claim(encodedTicket []byte) (*messages.Envelope, error) {
	var t messages.Envelope
	err := proto.Unmarshal(encodedTicket, &t)
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.held, t.Sequence)
	return c.held[t.Sequence], err
}

// Marshal puts a batch's envelopes in the place of their tickets. The result refers to the frames' payloads.
func (c sharingCodec) Marshal(from any) (mem.BufferSlice, error) {
	message, _ := from.(*remote.RemoteMessage)
	batch := message.GetMessageBatch()
	if batch == nil {
		return c.CodecV2.Marshal(from)
	}
	var w wrapper
	envelopes := make([]mem.BufferSlice, len(batch.Envelopes))
	for i, m := range batch.Envelopes {
		e, err := c.outgoing.claim(m.MessageData)
		w.err = errors.Join(w.err, err)
		var frame []mem.BufferSlice
		if e.GetFrame() != nil {
			frame = append(frame, w.around(e.Frame, payloadField, mem.BufferSlice{mem.SliceBuffer(e.Frame.Payload)}))
		}
		envelopes[i] = w.around(m, dataField, w.around(e, frameField, frame...))
	}
	return w.around(message, batchField, w.around(batch, envelopesField, envelopes...)), w.err
}

// A wrapper encodes messages from the inside out, and keeps the errors.
type wrapper struct{ err error }

// around encodes all but one field of a message, and gives that one the values that are encoded already.
func (w *wrapper) around(m proto.Message, field protowire.Number, values ...mem.BufferSlice) mem.BufferSlice {
	rest := m.ProtoReflect().New()
	m.ProtoReflect().Range(func(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		if f.Number() != field {
			rest.Set(f, v)
		}
		return true
	})
	head, err := proto.Marshal(rest.Interface())
	w.err = errors.Join(w.err, err)
	encoded := mem.BufferSlice{mem.SliceBuffer(head)}
	for _, value := range values {
		key := protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.BytesType), uint64(value.Len()))
		encoded = append(append(encoded, mem.SliceBuffer(key)), value...)
	}
	return encoded
}
