package cluster

import (
	"io"
	"sync"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/troupe-array/troupe/messages"
)

// leastShared is the size from which a frame's payload is worth handling apart.
const leastShared = 32 << 10

var (
	frameField   = (*messages.Envelope)(nil).ProtoReflect().Descriptor().Fields().ByName("frame").Number()
	payloadField = (*messages.EdgeFrame)(nil).ProtoReflect().Descriptor().Fields().ByName("payload").Number()
)

// codec is protobuf, less the copies of large payloads. Protobuf merges the occurrences of a field, so an envelope can
// begin with a frame that has only the payload. gRPC writes that from where it lies, and it is read into pooled memory.
type codec struct{ pool *payloadPool }

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) (out mem.BufferSlice, _ error) {
	m := v.(proto.Message)
	if e, ok := m.(*messages.Envelope); ok && len(e.GetFrame().GetPayload()) >= leastShared {
		out = mem.BufferSlice{mem.SliceBuffer(payloadHeader(len(e.Frame.Payload))), mem.SliceBuffer(e.Frame.Payload)}
		light := shallowCopy(e)
		light.Frame = shallowCopy(e.Frame)
		light.Frame.Payload, m = nil, light
	}
	rest, err := proto.Marshal(m)
	return append(out, mem.SliceBuffer(rest)), err
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	in := data.Reader()
	defer in.Close()
	if e, ok := v.(*messages.Envelope); ok {
		if header, size := leadingPayload(data); size >= leastShared {
			e.Frame = &messages.EdgeFrame{Payload: c.pool.Take(size)}
			_, _ = in.Discard(header) // the lengths have been checked
			_, _ = io.ReadFull(in, e.Frame.Payload)
		}
	}
	rest := make([]byte, in.Remaining())
	_, _ = io.ReadFull(in, rest)
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(rest, v.(proto.Message))
}

func payloadHeader(size int) []byte {
	inner := protowire.AppendVarint(protowire.AppendTag(nil, payloadField, protowire.BytesType), uint64(size))
	outer := protowire.AppendVarint(protowire.AppendTag(nil, frameField, protowire.BytesType), uint64(len(inner)+size))
	return append(outer, inner...)
}

// leadingPayload finds what payloadHeader wrote. The size is 0 if the message begins otherwise.
func leadingPayload(data mem.BufferSlice) (header, size int) {
	var start [24]byte
	data.CopyTo(start[:])
	var length uint64
	for range 4 { // a tag and a length, twice
		value, n := protowire.ConsumeVarint(start[header:])
		if n < 0 {
			return 0, 0
		}
		header, length = header+n, value
	}
	if header > data.Len() || length > uint64(data.Len()-header) || string(payloadHeader(int(length))) != string(start[:header]) {
		return 0, 0
	}
	return header, int(length)
}

func shallowCopy[M proto.Message](m M) M {
	copied := m.ProtoReflect().New()
	m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		copied.Set(field, value)
		return true
	})
	return copied.Interface().(M)
}

// payloadPool reuses the memory of full frames. Left to the collector, it would be
// handed back to the system and faulted in again, which costs more than a copy.
type payloadPool struct{ free sync.Pool }

// Take implements [troupe.Payloads].
func (p *payloadPool) Take(size int) []byte {
	if size == messages.FrameBytes {
		if buffer, ok := p.free.Get().(*[messages.FrameBytes]byte); ok {
			return buffer[:]
		}
	}
	return make([]byte, size)
}

// Return implements [troupe.Payloads].
func (p *payloadPool) Return(data []byte) {
	if len(data) == messages.FrameBytes {
		p.free.Put((*[messages.FrameBytes]byte)(data))
	}
}
