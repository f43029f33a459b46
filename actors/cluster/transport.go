package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"github.com/rs/zerolog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/troupe-array/troupe/messages"
)

const (
	// postID is whom every envelope is for. No actor can be reached directly.
	postID = "post"

	// gRPC's limit applies to a whole batch, and one over it is lost without notice. Frames
	// are near 1 MiB, but a program has no such bound.
	batchEnvelopes = 4
	batchBytes     = 1 << 30
	// queueEnvelopes is the first size of a queue that grows. The actors' credits bound it.
	queueEnvelopes = 64
	// windowBytes holds all the small frames that a link's credit allows, so that only the actors hold a sender back.
	windowBytes = 32 << 20

	// A connection that has been silent so long is probed, and then replaced. gRPC allows no less.
	probeAfter = 10 * time.Second
)

// Each lane to an address is a connection of its own, so that a heartbeat never waits behind tiles.
const (
	dataLane      = "passthrough://data/"
	heartbeatLane = "passthrough://heartbeats/"
)

// A transport carries envelopes, and like any network may lose them.
type transport struct {
	*security
	log    zerolog.Logger
	system *actor.ActorSystem
	remote *remote.Remote
	// receive takes each envelope that arrives, and failed each reason why a peer cannot be reached.
	receive func(*messages.Envelope)
	failed  func(address string, err error)

	ctx    context.Context
	cancel context.CancelFunc

	mu sync.Mutex
	// queued has, by lane and address, the envelopes that have yet to be encoded.
	queued map[string]map[*messages.Envelope]bool
	// detached has, likewise, the payloads of those that have been encoded and not yet sent.
	detached   map[string][]payload
	lastTicket uint32

	pool payloadPool
}

// newSystem is silent, since Proto.Actor logs each dead letter with its whole payload.
func newSystem() *actor.ActorSystem {
	return actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
}

// listen starts a transport whose security, log and handlers are set.
func (t *transport) listen(address string) (err error) {
	host, port, err := t.checkAddress("listen on", address)
	if err != nil {
		return err
	}
	t.system, t.queued, t.detached = newSystem(), map[string]map[*messages.Envelope]bool{}, map[string][]payload{}
	t.ctx, t.cancel = context.WithCancel(context.Background())

	config := remote.Configure(bracketed(host), port,
		remote.WithEndpointWriterBatchSize(batchEnvelopes), remote.WithEndpointWriterQueueSize(queueEnvelopes),
		remote.WithServerOptions(t.serverOptions()...), remote.WithDialOptions(t.dialOptions()...))
	config.MaxRetryCount = 1 // its retries are two seconds apart, and leak; connect has its own
	t.remote = remote.NewRemote(t.system, config)
	defer func() {
		if reason := recover(); reason != nil { // as for a port that is taken
			t.cancel()
			err = fmt.Errorf("%v; choose another address", reason)
		}
	}()
	t.remote.Start()
	t.system.EventStream.Subscribe(t.forgetQueue)
	return nil
}

func bracketed(host string) string {
	joined := net.JoinHostPort(host, "")
	return joined[:len(joined)-1]
}

func splitAddress(address string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(address)
	number, badPort := strconv.ParseUint(digits, 10, 16)
	if err != nil || badPort != nil {
		return "", 0, fmt.Errorf("%q is not an address; give a host and a port, such as 127.0.0.1:7001", address)
	}
	return host, int(number), nil
}

func (t *transport) serverOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(t.records()),
		grpc.StreamInterceptor(t.guardStream), grpc.UnaryInterceptor(refuseCall),
		grpc.MaxRecvMsgSize(batchBytes),
		grpc.InitialWindowSize(windowBytes), grpc.InitialConnWindowSize(windowBytes),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: probeAfter, Timeout: probeAfter}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: probeAfter / 2}),
	}
}

func (t *transport) records() recordCredentials {
	return recordCredentials{t.credentials(), t.log, &t.pool}
}

// address is the one that the transport listens on, with its port chosen.
func (t *transport) address() string { return t.system.Address() }

// send never blocks. It drops the repeat of an envelope that is still queued: on a slow
// link repeats would delay acknowledgements, and so breed more repeats.
func (t *transport) send(address string, e *messages.Envelope) {
	to := dataLane + address
	if e.Ping != nil || e.Pong != nil {
		to = heartbeatLane + address
	}
	if t.ctx.Err() == nil && t.enqueue(to, e) {
		t.remote.SendMessage(actor.NewPID(to, postID), nil, &letter{e, t, to}, nil, 0)
	}
}

func (t *transport) enqueue(to string, e *messages.Envelope) (isNew bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queued[to] == nil {
		t.queued[to] = map[*messages.Envelope]bool{}
	}
	isNew, t.queued[to][e] = !t.queued[to][e], true
	return isNew
}

// forgetQueue runs after the remote package has discarded a broken connection's queue.
func (t *transport) forgetQueue(event any) {
	if broken, ok := event.(*remote.EndpointTerminatedEvent); ok {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.queued, broken.Address)
		delete(t.detached, broken.Address)
	}
}

// close drops what is still queued. A graceful shutdown would not send it either, and can panic.
func (t *transport) close() {
	t.cancel()
	t.remote.Shutdown(false)
}

// A letter is an envelope in a queue. It tells the transport when it leaves.
type letter struct {
	*messages.Envelope
	from *transport
	to   string
}

func (l *letter) Serialize() (remote.RootSerialized, error) {
	l.from.mu.Lock()
	defer l.from.mu.Unlock()
	delete(l.from.queued[l.to], l.Envelope)
	return &letter{Envelope: l.from.detach(l.to, l.Envelope)}, nil
}

// Deserialize is never called, since a letter arrives as a plain envelope.
func (l *letter) Deserialize() (remote.RootSerializable, error) { return l, nil }
