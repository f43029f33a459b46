//go:build !noasm

package elementwise

// native takes nothing off the machine here, since macOS restricts executable memory.
type native struct{}

func newNative(*Program) *native { return nil }

func (*native) find(*plane, int, bool, int) uintptr { return 0 }

func (*native) run(*plane, int, bool) bool { return false }

func (*native) forget() {}
