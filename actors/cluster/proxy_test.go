package cluster

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A proxy stands before a listener on loopback.
type proxy struct {
	net.Listener
	target string
	// While cut is set nothing passes, and no connection is told so.
	cut atomic.Bool
	// pace is the time that a byte takes on its way in, and carried counts those bytes.
	pace    time.Duration
	carried atomic.Int64

	mu    sync.Mutex
	conns []net.Conn
}

func newProxy(t testing.TB, target string, pace time.Duration) *proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p := &proxy{Listener: listener, target: target, pace: pace}
	t.Cleanup(func() {
		p.Close()
		p.reset()
	})
	go p.serve()
	return p
}

func (p *proxy) address() string { return p.Addr().String() }

func (p *proxy) serve() {
	for {
		outer, err := p.Accept()
		if err != nil {
			return
		}
		inner, err := net.Dial("tcp", p.target)
		if err != nil {
			outer.Close()
			continue
		}
		p.mu.Lock()
		p.conns = append(p.conns, outer, inner)
		p.mu.Unlock()
		go p.carry(inner, outer, true)
		go p.carry(outer, inner, false)
	}
}

func (p *proxy) carry(to, from net.Conn, inward bool) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if p.cut.Load() {
			continue
		}
		if inward {
			time.Sleep(time.Duration(n) * p.pace)
			p.carried.Add(int64(n))
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// reset breaks the connections that there are, and lets new ones through.
func (p *proxy) reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
	p.cut.Store(false)
}
