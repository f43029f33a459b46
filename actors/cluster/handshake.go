package cluster

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"

	"github.com/troupe-array/troupe/actors/access"
)

// operatorUnit, as a certificate's organisational unit, makes its holder an operator.
const operatorUnit = "troupe operators"

// A caller is the user at the other end of a connection.
type caller struct {
	name string
	// An operator may cancel anybody's job. Whoever runs this process is one.
	operator bool
}

func (caller) AuthType() string { return peerName }

func callerOf(ctx context.Context) caller {
	p, _ := peer.FromContext(ctx)
	c, _ := p.AuthInfo.(caller)
	return c
}

func userOf(c *x509.Certificate) string { return cmp.Or(c.Subject.CommonName, peerName) }

// handshakes secure each connection with the certificates of the moment. Without any they check
// the user at both ends: a driver gives its data to whoever listens at a worker's address.
type handshakes struct {
	*security
	log zerolog.Logger
}

func (h handshakes) ClientHandshake(ctx context.Context, name string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	if config := h.tls.Load(); config != nil {
		return credentials.NewTLS(config).ClientHandshake(ctx, name, conn)
	}
	if h.anyUser {
		return conn, caller{}, nil
	}
	c, err := h.localCaller(ctx, conn)
	return conn, c, err
}

func (h handshakes) ServerHandshake(conn net.Conn) (_ net.Conn, _ credentials.AuthInfo, err error) {
	defer func() {
		if err != nil && !errors.Is(err, io.EOF) { // as from a probe of the port
			h.log.Warn().Err(err).Stringer("peer", conn.RemoteAddr()).Msg("rejected a connection")
		}
	}()
	config := h.tls.Load()
	if config == nil {
		c, err := h.localCaller(context.Background(), conn)
		return conn, c, err
	}
	secured, info, err := credentials.NewTLS(config).ServerHandshake(conn)
	if err != nil {
		return nil, nil, err
	}
	theirs := info.(credentials.TLSInfo).State.PeerCertificates[0]
	operator := userOf(theirs) == userOf(config.Certificates[0].Leaf) || slices.Contains(theirs.Subject.OrganizationalUnit, operatorUnit)
	return secured, caller{userOf(theirs), operator}, nil
}

func (h handshakes) localCaller(ctx context.Context, conn net.Conn) (caller, error) {
	err := access.CheckPeer(ctx, conn)
	switch {
	case err == nil:
		return caller{access.OwnUser(), true}, nil
	case !errors.Is(err, access.ErrOtherUser):
		return caller{}, err
	case h.anyUser:
		return caller{name: access.RefusedUser(err)}, nil
	}
	return caller{}, fmt.Errorf("%w; to share workers, give every process --tls, or else --any-user", err)
}

func (h handshakes) Info() credentials.ProtocolInfo {
	if h.dir == "" {
		return credentials.ProtocolInfo{SecurityProtocol: "insecure"}
	}
	return credentials.ProtocolInfo{SecurityProtocol: "tls"}
}

func (h handshakes) Clone() credentials.TransportCredentials { return h }

func (handshakes) OverrideServerName(string) error { return nil }
