//go:build !unix

package host

func mapMemory(size int) []byte { return make([]byte, size) }

func unmapMemory([]byte) {}

func discardPages([]byte) {}
