package cluster

import (
	"bytes"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/troupe-array/troupe/actors/internal/troupe"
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
	inParallel(t)
	from, _ := newPeer(t)
	to, arrived := newPeer(t)
	sizes := []int{0, 1, 5 << 20}
	for range 64 {
		sizes = append(sizes, 1<<20, leastAhead, leastAhead-1)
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
	inParallel(t)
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
	if !pinged || frames > 3*len(burst) {
		t.Errorf("%d envelopes came before the last; was the ping among them? %t", frames, pinged)
	}
}

func TestAMalformedMessageIsRejected(t *testing.T) {
	inParallel(t)
	w := spawnWorker(t, part{})
	conn, err := grpc.NewClient(w.address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	defer conn.Close()
	client := remote.NewRemotingClient(conn)
	if _, err := client.ListProcesses(t.Context(), &remote.ListProcessesRequest{}); status.Code(err) != codes.Unimplemented {
		t.Errorf("listing the actors gave %v", err)
	}
	const envelope = "troupe.messages.Envelope"
	for name, tc := range map[string]struct {
		typeName, target string
		message          *remote.MessageEnvelope
	}{
		"unknown type":       {"no.Such", postID, &remote.MessageEnvelope{}},
		"stop":               {"actor.Stop", postID, &remote.MessageEnvelope{}},
		"another actor":      {envelope, "activator", &remote.MessageEnvelope{}},
		"index out of range": {envelope, postID, &remote.MessageEnvelope{Target: 7}},
		"unknown serializer": {envelope, postID, &remote.MessageEnvelope{SerializerId: 7}},
		"not protobuf":       {envelope, postID, &remote.MessageEnvelope{MessageData: []byte{0xff}}},
	} {
		stream, err := client.Receive(t.Context())
		check(t, err)
		check(t, stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: &remote.MessageBatch{
			TypeNames: []string{tc.typeName}, Targets: []*actor.PID{{Id: tc.target}}, Envelopes: []*remote.MessageEnvelope{tc.message},
		}}}))
		if _, err := stream.Recv(); status.Code(err) != codes.InvalidArgument {
			t.Errorf("%s: got %v", name, err)
		}
	}
	w.log.await(t, "rejected a message")
	drive(t, Config{Workers: []string{w.address}}, smallTiles).run(t, mixing(quickly))
}

func TestAMalformedJobFailsAlone(t *testing.T) {
	inParallel(t)
	w := spawnWorker(t, part{})
	peer, arrived := newPeer(t)
	self := &messages.Member{Address: peer.address(), Incarnation: 1}
	peer.send(w.address, &messages.Envelope{Version: troupe.ProtocolVersion})
	peer.send(w.address, &messages.Envelope{Version: troupe.ProtocolVersion, Driver: self, From: self, Ping: &messages.Ping{}})
	member := &messages.Member{Id: 1, Incarnation: (<-arrived).From.Incarnation}
	peer.send(w.address, &messages.Envelope{
		Version: troupe.ProtocolVersion, Driver: self, From: self, To: member, Sequence: 1,
		Notes: []*messages.Note{{Kind: &messages.Note_Begin{Begin: &messages.Begin{}}}},
	})
	for e := range arrived {
		if len(e.Notes) > 0 {
			if progress := e.Notes[0].GetProgress(); progress.GetStage() != messages.Progress_STAGE_FAILED {
				t.Errorf("it answers %v", progress)
			}
			break
		}
	}
}
