package bridge

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors/shared"
)

// Both processes copy at once, each in another slot, and the slots stay in the cache.
const slots, slotBytes = 4, 1 << 20

// windowFrom is the size from which that is quicker than the socket.
const windowFrom = 128 << 10

// A link is one connection. Any goroutine may send.
type link struct {
	conn    net.Conn
	in      *bufio.Reader
	sending sync.Mutex
	// closed is done once the connection is.
	closed <-chan struct{}

	// window has the slots, or is nil where there is no shared memory.
	window []byte
	// unread has an entry for each slot that Python has yet to empty, and owed counts those that it has been told of.
	unread chan struct{}
	owed   atomic.Int32
	filled int
}

func newLink(ctx context.Context, conn net.Conn) *link {
	return &link{conn: conn, in: bufio.NewReader(conn), closed: ctx.Done(), unread: make(chan struct{}, slots)}
}

// openWindow tells Python where the slots are, their number and size, and from what size they are used.
func (l *link) openWindow() error {
	offset := int64(-1)
	if l.window = shared.Map(slots * slotBytes); l.window != nil {
		offset, _ = shared.Locate(l.window)
	}
	return binary.Write(l.conn, binary.LittleEndian, [...]int64{offset, slots, slotBytes, windowFrom})
}

func (l *link) closeWindow() {
	if l.window != nil {
		shared.Unmap(l.window)
	}
}

func (l *link) slot(turn int) []byte { return l.window[turn%slots*slotBytes:][:slotBytes] }

func (l *link) usesWindow(data []byte) bool { return l.window != nil && len(data) >= windowFrom }

func (l *link) receive(r *request) error {
	var length uint32
	if err := binary.Read(l.in, binary.LittleEndian, &length); err != nil {
		return err
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(l.in, text); err != nil {
		return err
	}
	return json.Unmarshal(text, r)
}

func (l *link) receiveElements(data []byte) error {
	if !l.usesWindow(data) {
		_, err := io.ReadFull(l.in, data)
		return err
	}
	for turn := 0; len(data) > 0; turn++ {
		if _, err := l.in.ReadByte(); err != nil {
			return err
		}
		data = data[copy(data, l.slot(turn)):]
		if _, err := l.conn.Write([]byte{0}); err != nil {
			return err
		}
	}
	return nil
}

// watch frees the slots that Python empties. It returns when the next request begins, or the connection ends.
func (l *link) watch() error {
	for {
		if _, err := l.in.Peek(1); err != nil || l.owed.Load() == 0 {
			return err
		}
		_, _ = l.in.Discard(1) // it has been seen
		l.owed.Add(-1)
		<-l.unread
	}
}

func (l *link) send(r *reply, elements ...[]byte) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	l.sending.Lock()
	defer l.sending.Unlock()
	_, err = l.conn.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...))
	for i := 0; i < len(elements) && err == nil; i++ {
		err = l.sendElements(elements[i])
	}
	return err
}

func (l *link) sendElements(data []byte) error {
	if !l.usesWindow(data) {
		_, err := l.conn.Write(data)
		return err
	}
	for part := range slices.Chunk(data, slotBytes) {
		select {
		case l.unread <- struct{}{}:
		case <-l.closed:
			return net.ErrClosed
		}
		copy(l.slot(l.filled), part)
		l.filled++
		l.owed.Add(1)
		if _, err := l.conn.Write([]byte{0}); err != nil {
			return err
		}
	}
	return nil
}
