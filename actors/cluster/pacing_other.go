//go:build !linux

package cluster

import "net"

func stopPacing(*net.TCPConn) {}
