package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"
	"weak"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/troupe-array/troupe/actors/internal/queue"
	"github.com/troupe-array/troupe/messages"
)

const (
	// A lane that has carried nothing for idleLane is closed.
	idleLane = time.Minute
	// For underWayFor, a large envelope on a stream that still stands is taken to be late, not lost.
	underWayFor = 10 * time.Second
)

// A route has a connection of its own, so that a heartbeat or a bare acknowledgement never waits behind tiles.
type route struct {
	address    string
	heartbeats bool
}

// A lane is a route's queue. It lasts as long as its stream, and what it has not sent by then is lost.
// The transport's lock guards it. The actors' credits bound it.
type lane struct {
	waiting queue.Queue[*messages.Envelope]
	queued  map[*messages.Envelope]bool
	// written has the large envelopes that have gone to the stream, in this and the last period of underWayFor.
	written [2]map[weak.Pointer[messages.Envelope]]bool
	period  time.Time
	// filled has a token after a push.
	filled chan struct{}
}

// send never blocks. It drops the repeat of an envelope that is still on its way: on a slow
// link repeats would delay acknowledgements, and so breed more repeats.
func (t *transport) send(address string, e *messages.Envelope) {
	to := route{address, e.Ping != nil || e.Pong != nil || e.Sequence == 0 && e.Acknowledged != 0}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() != nil {
		return
	}
	l := t.lanes[to]
	if l == nil {
		l = &lane{queued: map[*messages.Envelope]bool{}, filled: make(chan struct{}, 1)}
		t.lanes[to] = l
		t.running.Go(func() { t.serveLane(to, l) })
	}
	if !l.queued[e] && !l.isUnderWay(e) {
		l.queued[e] = true
		l.waiting.Push(e)
	}
	select {
	case l.filled <- struct{}{}:
	default:
	}
}

func (t *transport) serveLane(to route, l *lane) {
	err := t.drain(to.address, l)
	t.mu.Lock()
	delete(t.lanes, to)
	t.mu.Unlock()
	if err != nil && t.failed != nil {
		t.failed(to.address, plainCause(err))
	}
}

// drain sends a lane's envelopes until its stream fails, or it falls idle.
func (t *transport) drain(address string, l *lane) error {
	conn, err := t.connect(address, grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec{&t.pool})))
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := conn.NewStream(t.ctx, &grpc.StreamDesc{ClientStreams: true}, fullName(carryMethod))
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	t.running.Go(func() { ended <- stream.RecvMsg(&messages.Nothing{}) })
	for idle := time.NewTimer(idleLane); ; idle.Reset(idleLane) {
		for e := t.next(l); e != nil; e = t.next(l) {
			if err := stream.SendMsg(e); errors.Is(err, io.EOF) {
				return <-ended
			} else if err != nil {
				return err
			}
		}
		select {
		case <-l.filled:
		case <-idle.C:
			return nil
		case err := <-ended:
			return err
		}
	}
}

func (t *transport) next(l *lane) *messages.Envelope {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.waiting.Len() == 0 {
		return nil
	}
	e := l.waiting.Pop()
	if delete(l.queued, e); isLarge(e) {
		l.age()
		l.written[0][weak.Make(e)] = true
	}
	return e
}

func (l *lane) isUnderWay(e *messages.Envelope) bool {
	if !isLarge(e) {
		return false
	}
	l.age()
	return l.written[0][weak.Make(e)] || l.written[1][weak.Make(e)]
}

func (l *lane) age() {
	if time.Since(l.period) > underWayFor {
		l.written[0], l.written[1], l.period = map[weak.Pointer[messages.Envelope]]bool{}, l.written[0], time.Now()
	}
}

func isLarge(e *messages.Envelope) bool {
	return len(e.GetFrame().GetPayload()) >= leastShared || slices.ContainsFunc(e.Notes, func(n *messages.Note) bool {
		return len(n.GetFileReply().GetData())+len(n.GetFileRequest().GetRegion().GetData()) >= leastShared
	})
}

// connect checks each address, since peers name some of them.
func (s *security) connect(address string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	if _, _, err := s.checkAddress("connect to", address); err != nil {
		return nil, err
	}
	return grpc.NewClient("passthrough:///"+address, append(options,
		grpc.WithTransportCredentials(handshakes{security: s}), grpc.WithAuthority(peerName), grpc.WithContextDialer(dial),
		grpc.WithWriteBufferSize(bufferBytes), grpc.WithDisableRetry(),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: probeAfter, Timeout: probeAfter}),
	)...)
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if tcp, ok := conn.(*net.TCPConn); ok && staysOnMachine(tcp) {
		stopPacing(tcp)
	}
	return conn, err
}

func staysOnMachine(conn *net.TCPConn) bool {
	here, _ := conn.LocalAddr().(*net.TCPAddr)
	there, _ := conn.RemoteAddr().(*net.TCPAddr)
	return here != nil && there != nil && (there.IP.IsLoopback() || there.IP.Equal(here.IP))
}

// plainCause strips gRPC's wrapping from the error of a call.
func plainCause(err error) error {
	if status.Code(err) == codes.Unimplemented {
		return errors.New("it does not speak this release's protocol")
	}
	text := status.Convert(err).Message()
	if _, cause, ok := strings.Cut(text, "connection error: desc = "); ok {
		text = strings.TrimPrefix(strings.Trim(cause, `"`), "transport: ")
	}
	return errors.New(strings.TrimPrefix(text, "Error while dialing: "))
}
