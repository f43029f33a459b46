package cluster

import (
	"net"

	"golang.org/x/sys/unix"
)

// stopPacing is for a connection that crosses no network. Where BBR is the system's congestion control,
// its timers double the cost of each byte. Reno has none, and every user may choose it.
func stopPacing(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		// A refusal makes the link slower, not wrong.
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno") })
	}
}
