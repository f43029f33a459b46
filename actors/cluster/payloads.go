package cluster

import (
	"fmt"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/messages"
)

// A frame's payload of this size goes ahead of its envelope, on the same connection. Inside
// it would be copied six more times, and HTTP/2 would wake a goroutine for every 16 KiB.
const (
	leastAhead = 32 << 10
	mostAhead  = 2 * messages.FrameBytes
)

// A payload is one that travels ahead. Its envelope has the same ticket, which is never 0.
type payload struct {
	ticket uint32
	data   []byte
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

// detach returns what to encode in an envelope's place, and leaves a large payload for the lane's next batch. It needs the lock.
func (t *transport) detach(lane string, e *messages.Envelope) *messages.Envelope {
	if size := len(e.GetFrame().GetPayload()); size < leastAhead || size > mostAhead {
		return e
	}
	t.lastTicket = max(t.lastTicket+1, 1)
	t.detached[lane] = append(t.detached[lane], payload{t.lastTicket, e.Frame.Payload})
	light := shallowCopy(e)
	light.Frame, light.PayloadTicket = shallowCopy(e.Frame), t.lastTicket
	light.Frame.Payload = nil
	return light
}

func shallowCopy[M proto.Message](m M) M {
	copied := m.ProtoReflect().New()
	m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		copied.Set(field, value)
		return true
	})
	return copied.Interface().(M)
}

// waitingPayloads have arrived before their envelopes. Adding one never blocks, for the envelopes
// that would make room are behind it on the connection. The actors' credits keep them few.
type waitingPayloads struct {
	mu    sync.Mutex
	line  queue.Queue[payload]
	bytes int
}

func (p payload) room() int { return max(len(p.data), leastAhead) }

func (w *waitingPayloads) add(p payload) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.bytes+p.room() > batchBytes {
		return fmt.Errorf("%w: over %d bytes of payloads have no envelope", messages.ErrMalformed, batchBytes)
	}
	w.bytes += p.room()
	w.line.Push(p)
	return nil
}

// claim drops the payloads before the ticket's. Their envelopes were lost.
func (w *waitingPayloads) claim(ticket uint32) (data []byte, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.line.Len() > 0 {
		p := w.line.Pop()
		if w.bytes -= p.room(); p.ticket == ticket {
			return p.data, true
		}
	}
	return nil, false
}

// attach gives an envelope that has arrived its payload back.
func attach(e *messages.Envelope, from *recordReader) error {
	if e.PayloadTicket == 0 {
		return nil
	}
	data, found := from.payloads.claim(e.PayloadTicket)
	if !found || e.Frame == nil {
		return fmt.Errorf("%w: its payload did not come before it", messages.ErrMalformed)
	}
	e.Frame.Payload, e.PayloadTicket = data, 0
	return nil
}

// A laneStream sends each batch's payloads before it.
type laneStream struct {
	grpc.ClientStream
	from *transport
	lane string
}

func (s laneStream) SendMsg(m any) error {
	s.from.mu.Lock()
	payloads := s.from.detached[s.lane]
	delete(s.from.detached, s.lane)
	s.from.mu.Unlock()
	for _, p := range payloads {
		if err := infoOf(s.Context()).writer.writePayload(s.Context(), p); err != nil {
			return err
		}
	}
	return s.ClientStream.SendMsg(m)
}
