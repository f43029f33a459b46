//go:build !linux

package resident

func adviseHuge([]byte) {}
