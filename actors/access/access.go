// Package access keeps a process's ports and secrets from the other users of its machine.
//
// Loopback keeps out other machines, and not other users. The system knows who has opened each
// socket, so asking it needs nothing of the peer: no password, and no change to its protocol.
//
// Seam: for packages cluster, cli, runs and server.
package access

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"
)

// ErrOtherUser is wrapped by the refusal of a peer that another user has started.
var ErrOtherUser = errors.New("it belongs to another user of this machine")

// errNoOwner is about a socket that has yet to be accepted, or has been closed.
var errNoOwner = errors.New("no process of this machine holds it")

const (
	// ownerLimit is how long a peer may take to accept a connection.
	ownerLimit = 10 * time.Second
	// The pauses between looks at its socket double from firstPause to lastPause.
	firstPause, lastPause = time.Millisecond, 500 * time.Millisecond
)

// CheckPeer returns nil only if this process's user holds the other end of a TCP connection.
func CheckPeer(ctx context.Context, conn net.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, ownerLimit)
	defer cancel()
	here, there := endOf(conn.LocalAddr()), endOf(conn.RemoteAddr())
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		err := checkSocket(there, here)
		if err == nil {
			return nil
		}
		if errors.Is(err, errNoOwner) {
			select {
			case <-time.After(pause):
				continue
			case <-ctx.Done():
			}
		}
		return fmt.Errorf("refusing the peer at %s: %w", there, err)
	}
}

func endOf(address net.Addr) netip.AddrPort {
	tcp, _ := address.(*net.TCPAddr)
	return netip.AddrPortFrom(tcp.AddrPort().Addr().Unmap(), tcp.AddrPort().Port())
}

// IsLoopback reports whether a host is this machine to this machine alone. It looks up no name.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
