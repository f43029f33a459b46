package cluster

import (
	"bytes"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/messages"
)

func newPeer(t *testing.T) (*transport, chan *messages.Envelope) {
	t.Helper()
	arrived := make(chan *messages.Envelope, 1024)
	peer := &transport{security: &security{}, receive: func(e *messages.Envelope) { arrived <- e }}
	check(t, peer.listen("127.0.0.1:0"))
	t.Cleanup(peer.close)
	return peer, arrived
}

func laden(sequence uint64, size int) *messages.Envelope {
	return &messages.Envelope{Sequence: sequence, Frame: &messages.EdgeFrame{Payload: bytes.Repeat([]byte{byte(sequence)}, size)}}
}

func TestABurstOfLargeEnvelopesArrivesWhole(t *testing.T) {
	t.Parallel()
	from, _ := newPeer(t)
	to, arrived := newPeer(t)
	sizes := []int{0, 1, 5 << 20}
	for range 64 {
		sizes = append(sizes, 1<<20, leastShared, leastShared-1)
	}
	for i, size := range sizes {
		from.send(to.address(), laden(uint64(i), size))
	}
	for i, size := range sizes {
		if got := <-arrived; got.Sequence != uint64(i) || !bytes.Equal(got.Frame.Payload, laden(uint64(i), size).Frame.Payload) {
			t.Fatalf("envelope %d came as %d, with %d bytes", i, got.Sequence, len(got.Frame.Payload))
		}
	}
}

func TestOnASlowLinkHeartbeatsPassAndRepeatsDoNotPileUp(t *testing.T) {
	t.Parallel()
	from, _ := newPeer(t)
	to, arrived := newPeer(t)
	narrow := newProxy(t, to.address(), 300*time.Nanosecond)
	var burst []*messages.Envelope
	for i := range 8 {
		burst = append(burst, laden(uint64(i), 1<<20))
	}
	for range 50 {
		for _, e := range burst {
			from.send(narrow.address(), e)
		}
	}
	from.send(narrow.address(), &messages.Envelope{Ping: &messages.Ping{}})
	from.send(narrow.address(), &messages.Envelope{Credit: 1})
	frames, pinged := 0, false
	for e := <-arrived; e.Credit == 0; e = <-arrived {
		frames, pinged = frames+1, pinged || e.Ping != nil
	}
	if !pinged || frames != len(burst)+1 {
		t.Errorf("%d envelopes came before the last; was the ping among them? %t", frames, pinged)
	}
}

func TestTheCodecIsPlainProtobuf(t *testing.T) {
	c := codec{&payloadPool{}}
	for _, size := range []int{0, 1, leastShared - 1, leastShared, messages.FrameBytes, 3 << 20} {
		sent := laden(7, size)
		sent.Frame.Requests = []uint64{1, 2}
		ours, err := c.Marshal(sent)
		check(t, err)
		theirs, err := proto.Marshal(sent)
		check(t, err)
		var got [3]messages.Envelope
		check(t, proto.Unmarshal(ours.Materialize(), &got[0]))
		check(t, c.Unmarshal(ours, &got[1]))
		check(t, c.Unmarshal(mem.BufferSlice{mem.SliceBuffer(theirs)}, &got[2]))
		for i := range got {
			if !proto.Equal(&got[i], sent) {
				t.Errorf("with a payload of %d bytes, way %d gives another envelope", size, i)
			}
		}
		if size > 1 && c.Unmarshal(mem.BufferSlice{mem.SliceBuffer(ours.Materialize()[:size/2])}, &got[0]) == nil {
			t.Errorf("half of a payload of %d bytes is accepted", size)
		}
	}
}

func TestAMalformedMessageIsRejected(t *testing.T) {
	t.Parallel()
	w := spawnWorker(t, part{})
	conn, err := (&security{}).connect(w.address)
	check(t, err)
	defer conn.Close()
	malformed := &messages.Nothing{}
	malformed.ProtoReflect().SetUnknown(payloadHeader(leastShared))
	if err := conn.Invoke(t.Context(), fullName(carryMethod), malformed, &messages.Nothing{}); status.Code(err) != codes.Internal {
		t.Errorf("got %v", err)
	}
	w.log.await(t, "rejected a message")
	drive(t, Config{Workers: []string{w.address}}, smallTiles).run(t, mixing(quickly))
}

func TestAMalformedJobFailsAlone(t *testing.T) {
	t.Parallel()
	w := spawnWorker(t, part{})
	peer, arrived := newPeer(t)
	self := &messages.Member{Address: peer.address(), Incarnation: 1}
	peer.send(w.address, &messages.Envelope{Version: link.ProtocolVersion})
	peer.send(w.address, &messages.Envelope{Version: link.ProtocolVersion, Driver: self, From: self, Ping: &messages.Ping{}})
	member := &messages.Member{Id: 1, Incarnation: (<-arrived).From.Incarnation}
	peer.send(w.address, &messages.Envelope{
		Version: link.ProtocolVersion, Driver: self, From: self, To: member, Sequence: 1,
		Notes: []*messages.Note{{Kind: &messages.Note_Begin{Begin: &messages.Begin{}}}},
	})
	for e := range arrived {
		if len(e.Notes) > 0 {
			if progress := e.Notes[0].GetProgress(); progress.GetStage() != messages.Progress_STAGE_REFUSED {
				t.Errorf("it answers %v", progress)
			}
			break
		}
	}
}
