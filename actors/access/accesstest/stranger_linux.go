package accesstest

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

const nobody = 65534

// AsStranger returns a function that runs another, whose new sockets belong to the user nobody.
// It skips the test unless the process may act for that user.
func AsStranger(t testing.TB) func(func()) {
	if os.Geteuid() != 0 {
		t.Skip("only root can open a socket as another user")
	}
	return func(open func()) {
		// A socket belongs to the file system user of its thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_ = unix.Setfsuid(nobody) // the call reports no failure
		defer unix.Setfsuid(0)    //nolint:errcheck // likewise
		open()
	}
}
