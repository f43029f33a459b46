package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/troupe-array/troupe/messages"
)

// These are as messages/troupe/service.proto has them. Package messages links no gRPC, so it has no stubs.
const (
	serviceName  = "troupe.messages.Post"
	carryMethod  = "Carry"
	statusMethod = "Status"
	cancelMethod = "Cancel"
)

func fullName(method string) string { return "/" + serviceName + "/" + method }

const (
	// Frames are near 1 MiB, but a program has no such bound.
	largestMessage = 1 << 30
	// windowBytes holds all the frames that a link's credit allows, so that only the actors hold a sender back.
	windowBytes = 32 << 20
	// bufferBytes makes for few system calls, and stays in the cache.
	bufferBytes = 256 << 10
	// A connection that has been silent so long is probed, and then replaced. gRPC allows no less.
	probeAfter = 10 * time.Second
)

// A transport carries envelopes, and like any network may lose them.
type transport struct {
	*security
	log zerolog.Logger
	// receive takes each envelope that arrives, and failed each reason why a peer cannot be reached.
	receive func(*messages.Envelope)
	failed  func(address string, err error)
	// calls are served beside the envelopes.
	calls []grpc.MethodDesc

	listener net.Listener
	server   *grpc.Server
	pool     payloadPool

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	lanes map[route]*lane
}

// listen starts a transport whose security, log and handlers are set.
func (t *transport) listen(address string) (err error) {
	if _, _, err := t.checkAddress("listen on", address); err != nil {
		return err
	}
	if t.listener, err = net.Listen("tcp", address); err != nil {
		return fmt.Errorf("%w; choose another address", err)
	}
	t.lanes = map[route]*lane{}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.server = grpc.NewServer(
		grpc.Creds(handshakes{t.security, t.log}), grpc.ForceServerCodecV2(codec{&t.pool}), grpc.WaitForHandlers(true),
		grpc.MaxRecvMsgSize(largestMessage), grpc.ReadBufferSize(bufferBytes), grpc.ConnectionTimeout(probeAfter),
		grpc.StaticStreamWindowSize(windowBytes), grpc.StaticConnWindowSize(windowBytes),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: probeAfter, Timeout: probeAfter}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: probeAfter / 2}),
	)
	t.server.RegisterService(&grpc.ServiceDesc{
		ServiceName: serviceName, Methods: t.calls,
		Streams: []grpc.StreamDesc{{StreamName: carryMethod, ClientStreams: true, Handler: t.carry}},
	}, nil)
	t.running.Go(func() { _ = t.server.Serve(t.listener) }) // it ends only when it is stopped
	t.running.Go(func() { t.security.watch(t.ctx, t.log) })
	return nil
}

// carry serves one peer's stream.
func (t *transport) carry(_ any, stream grpc.ServerStream) error {
	from := callerOf(stream.Context())
	for {
		e := &messages.Envelope{}
		err := stream.RecvMsg(e)
		switch code := status.Code(err); {
		case errors.Is(err, io.EOF):
			return stream.SendMsg(&messages.Nothing{})
		case code == codes.Internal || code == codes.ResourceExhausted:
			t.log.Warn().Err(err).Str("user", from.name).Msg("rejected a message")
			return err
		case err != nil:
			return err
		}
		if err := t.checkRevocation(from.name); err != nil {
			return status.Error(codes.PermissionDenied, err.Error())
		}
		e.Sender = from.name
		t.receive(e)
	}
}

// unary makes a method that answers one request.
func unary[Request, Reply any](name string, answer func(context.Context, *Request) (*Reply, error)) grpc.MethodDesc {
	return grpc.MethodDesc{
		MethodName: name,
		Handler: func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			request := new(Request)
			if err := decode(request); err != nil {
				return nil, err
			}
			return answer(ctx, request)
		},
	}
}

func splitAddress(address string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(address)
	number, badPort := strconv.ParseUint(digits, 10, 16)
	if err != nil || badPort != nil {
		return "", 0, fmt.Errorf("%q is not an address; give a host and a port, such as 127.0.0.1:7001", address)
	}
	return host, int(number), nil
}

// address is the one that the transport listens on, with its port chosen.
func (t *transport) address() string { return t.listener.Addr().String() }

// advertised is the address that others are given: its own, unless one is named. Port 0 stands for its own port.
func (t *transport) advertised(named string) string {
	if named == "" {
		return t.address()
	}
	if host, port, _ := splitAddress(named); port == 0 {
		_, own, _ := net.SplitHostPort(t.address())
		return net.JoinHostPort(host, own)
	}
	return named
}

// close drops what is still queued.
func (t *transport) close() {
	t.mu.Lock()
	t.cancel()
	t.mu.Unlock()
	t.server.Stop()
	t.running.Wait()
}
