//go:build !unix

package x86

func executableCopy([]byte) uintptr { return 0 }
