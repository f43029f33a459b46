//go:build !unix

package backend

import (
	"errors"
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return nil }

func killGroup(leader *os.Process) error { return leader.Kill() }

func hasEnded(process int) bool {
	const noSuchProcess = syscall.Errno(87) // ERROR_INVALID_PARAMETER
	found, err := os.FindProcess(process)
	if err == nil {
		_ = found.Release() // it was only looked up
	}
	return errors.Is(err, noSuchProcess)
}
