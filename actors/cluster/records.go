package cluster

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"

	"github.com/troupe-array/troupe/messages"
)

// What a connection's client writes, inside any TLS, is records. Each is a length and a ticket, of four bytes
// each and big-endian, and then so many bytes: a payload or, with a ticket of 0, a stretch of gRPC's own stream.
const headerBytes = 8

// recordCredentials put records on top of a secured connection, and tell of each peer that is turned away.
type recordCredentials struct {
	credentials.TransportCredentials
	log  zerolog.Logger
	pool *payloadPool
}

// A recordInfo leads from a stream to its connection.
type recordInfo struct {
	credentials.AuthInfo
	writer *recordWriter
	reader *recordReader
}

func infoOf(stream context.Context) recordInfo {
	p, _ := peer.FromContext(stream)
	info, _ := p.AuthInfo.(recordInfo)
	return info
}

func (c recordCredentials) Clone() credentials.TransportCredentials {
	return recordCredentials{c.TransportCredentials.Clone(), c.log, c.pool}
}

func (c recordCredentials) ClientHandshake(ctx context.Context, name string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	secured, info, err := c.TransportCredentials.ClientHandshake(ctx, name, conn)
	if err != nil {
		return nil, nil, err
	}
	w := &recordWriter{Conn: secured}
	return w, recordInfo{AuthInfo: info, writer: w}, nil
}

func (c recordCredentials) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	reject := func(err error) {
		c.log.Warn().Err(err).Stringer("peer", conn.RemoteAddr()).Msg("rejected a connection")
	}
	secured, info, err := c.TransportCredentials.ServerHandshake(conn)
	if err != nil {
		reject(err)
		return nil, nil, err
	}
	r := &recordReader{Conn: secured, buffered: bufio.NewReader(secured), pool: c.pool, reject: reject}
	return r, recordInfo{AuthInfo: info, reader: r}, nil
}

// A recordWriter is a client's end of a connection.
type recordWriter struct {
	net.Conn
	mu sync.Mutex
}

func (w *recordWriter) Write(data []byte) (int, error) {
	if err := w.write(payload{data: data}); err != nil {
		return 0, err
	}
	return len(data), nil
}

// writePayload closes the connection if the context ends while the peer reads nothing.
func (w *recordWriter) writePayload(ctx context.Context, p payload) error {
	stop := context.AfterFunc(ctx, func() { w.Close() })
	defer stop()
	return w.write(p)
}

func (w *recordWriter) write(p payload) error {
	header := binary.BigEndian.AppendUint64(nil, uint64(len(p.data))<<32|uint64(p.ticket))
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := (&net.Buffers{header, p.data}).WriteTo(w.Conn)
	return err
}

// A recordReader is a server's end. It gives gRPC its stream, and queues the payloads.
type recordReader struct {
	net.Conn
	buffered *bufio.Reader
	pool     *payloadPool
	reject   func(error)
	payloads waitingPayloads

	// left counts the bytes of the stream before the next header.
	left int
	// plain is set for a client that knows nothing of records. It gets gRPC's own answers.
	begun, plain bool
}

func (r *recordReader) Read(into []byte) (int, error) {
	if !r.begun {
		const prefaceStart = 'P'
		first, _ := r.buffered.Peek(1)
		r.begun, r.plain = true, len(first) == 1 && first[0] == prefaceStart
	}
	if r.plain {
		return r.buffered.Read(into)
	}
	for r.left == 0 {
		if err := r.beginRecord(); err != nil {
			if errors.Is(err, messages.ErrMalformed) {
				r.reject(err)
			}
			return 0, err
		}
	}
	n, err := r.buffered.Read(into[:min(len(into), r.left)])
	r.left -= n
	return n, err
}

func (r *recordReader) beginRecord() error {
	var header [headerBytes]byte
	if _, err := io.ReadFull(r.buffered, header[:]); err != nil {
		return err
	}
	length, p := binary.BigEndian.Uint32(header[:]), payload{ticket: binary.BigEndian.Uint32(header[4:])}
	if length > mostAhead {
		return fmt.Errorf("%w: a record of %d bytes is over the limit of %d", messages.ErrMalformed, length, mostAhead)
	}
	if p.ticket == 0 {
		r.left = int(length)
		return nil
	}
	p.data = r.pool.Take(int(length))
	if _, err := io.ReadFull(r.buffered, p.data); err != nil {
		return err
	}
	return r.payloads.add(p)
}
