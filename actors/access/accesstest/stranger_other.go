//go:build !linux

package accesstest

import "testing"

// AsStranger skips the test.
func AsStranger(t testing.TB) func(func()) {
	t.Skip("only Linux can open a socket as another user")
	return nil
}
