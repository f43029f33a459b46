package cluster

import (
	"fmt"
	"net"
	"sync/atomic"
	"testing"
)

// Linux, macOS and Windows hand out no port of this range by themselves.
const firstPort, portCount = 20000, 12000

var portsTried atomic.Int64

// reserveAddress returns a loopback address that stays the test's own while nothing listens on it, as between a worker's
// death and its restart. A port of the system's choice could go to any other socket in that time.
func reserveAddress(t testing.TB) string {
	t.Helper()
	for range portCount {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+portsTried.Add(1)%portCount)
		claim, err := net.ListenPacket("udp", address) // the same number in UDP keeps other runs of these tests away
		if err != nil {
			continue
		}
		t.Cleanup(func() { check(t, claim.Close()) })
		if listener, err := net.Listen("tcp", address); err == nil {
			check(t, listener.Close())
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}
