package cluster

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
)

const (
	// A connection is tried for connectFor, at pauses that grow from redialSoon to redialLate.
	connectFor = 15 * time.Second
	redialSoon = 25 * time.Millisecond
	redialLate = 400 * time.Millisecond
)

func (t *transport) dialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithTransportCredentials(t.records()), grpc.WithAuthority(peerName),
		grpc.WithContextDialer(t.dial), grpc.WithStreamInterceptor(t.connect),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: probeAfter, Timeout: probeAfter}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: redialSoon, Multiplier: 1.5, Jitter: 0.2, MaxDelay: redialLate},
			MinConnectTimeout: probeAfter,
		}),
	}
}

// dial checks each address, since peers name some of them.
func (t *transport) dial(ctx context.Context, address string) (net.Conn, error) {
	if _, _, err := t.checkAddress("connect to", address); err != nil {
		return nil, err
	}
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

// connect opens a stream that ends with the transport. It waits for a peer that is starting.
func (t *transport) connect(_ context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	for began := time.Now(); ; time.Sleep(redialSoon) {
		stream, err := open(t.ctx, desc, conn, method, options...)
		if err == nil {
			return laneStream{stream, t, conn.Target()}, nil
		}
		if t.ctx.Err() != nil || time.Since(began) > connectFor {
			return nil, err
		}
		if t.failed != nil {
			t.failed(conn.Target()[strings.LastIndexByte(conn.Target(), '/')+1:], plainCause(err))
		}
	}
}

// plainCause strips gRPC's wrapping from the error of a connection.
func plainCause(err error) error {
	text := strings.TrimPrefix(status.Convert(err).Message(), "connection error: desc = ")
	text = strings.TrimPrefix(strings.Trim(text, `"`), "transport: ")
	return errors.New(strings.TrimPrefix(text, "Error while dialing: "))
}
