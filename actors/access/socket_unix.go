//go:build unix && !linux

package access

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// checkSocket asks lsof for the user's own sockets, since macOS tells of them only through a C library.
// Another user's socket therefore looks like one that nobody holds.
func checkSocket(local, remote netip.AddrPort) error {
	listing, err := exec.Command("/usr/sbin/lsof", "-nPw", "-Fn", "-a", "-u", strconv.Itoa(os.Geteuid()),
		"-iTCP:"+strconv.Itoa(int(local.Port()))).Output()
	if _, foundNone := errors.AsType[*exec.ExitError](err); err != nil && !foundNone {
		return err
	}
	if slices.Contains(strings.Fields(string(listing)), fmt.Sprintf("n%s->%s", local, remote)) {
		return nil
	}
	return fmt.Errorf("%w, or %w", ErrOtherUser, errNoOwner)
}
