package cluster

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"testing"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/troupe-array/troupe/messages"
)

// readRecords gives a server's end what write sends, and returns it with gRPC's share of that.
func readRecords(t *testing.T, write func(*recordWriter)) (*recordReader, string, error) {
	t.Helper()
	client, server := net.Pipe()
	conn, _, err := recordCredentials{insecure.NewCredentials(), zerolog.Nop(), &payloadPool{}}.ServerHandshake(server)
	check(t, err)
	defer conn.Close()
	go func() {
		defer client.Close()
		write(&recordWriter{Conn: client})
	}()
	stream, err := io.ReadAll(conn)
	return conn.(*recordReader), string(stream), err
}

// gRPC sends in the background, so any number of payloads may overtake the first envelope.
func TestPayloadsFarAheadDoNotHoldUpTheirEnvelopes(t *testing.T) {
	const count = 200
	reader, stream, err := readRecords(t, func(w *recordWriter) {
		for ticket := range uint32(count) {
			_ = w.write(payload{ticket + 1, []byte{byte(ticket + 1)}})
		}
		_, _ = w.Write([]byte("envelopes"))
	})
	if stream != "envelopes" || err != nil {
		t.Fatalf("gRPC got %q and %v", stream, err)
	}
	// The envelopes of the odd ones were lost with an earlier connection.
	for ticket := uint32(2); ticket <= count; ticket += 2 {
		e := &messages.Envelope{PayloadTicket: ticket, Frame: &messages.EdgeFrame{}}
		check(t, attach(e, reader))
		if got := e.Frame.Payload; len(got) != 1 || got[0] != byte(ticket) || e.PayloadTicket != 0 {
			t.Fatalf("ticket %d got %v", ticket, got)
		}
	}
	err = attach(&messages.Envelope{PayloadTicket: 2, Frame: &messages.EdgeFrame{}}, reader)
	if !errors.Is(err, messages.ErrMalformed) {
		t.Errorf("a used ticket gave %v", err)
	}
}

func TestAnOversizeRecordIsRejected(t *testing.T) {
	_, _, err := readRecords(t, func(w *recordWriter) {
		_, _ = w.Conn.Write(binary.BigEndian.AppendUint64(nil, (mostAhead+1)<<32|1))
	})
	if !errors.Is(err, messages.ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

func TestUnclaimedPayloadsAreBounded(t *testing.T) {
	var waiting waitingPayloads
	full := payload{1, make([]byte, mostAhead)}
	for range batchBytes / mostAhead {
		check(t, waiting.add(full))
	}
	if err := waiting.add(full); !errors.Is(err, messages.ErrMalformed) {
		t.Errorf("one too many gave %v", err)
	}
	if _, ok := waiting.claim(1); !ok {
		t.Fatal("the first is lost")
	}
	check(t, waiting.add(full))
}
