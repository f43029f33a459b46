//go:build unix

package backend

import (
	"errors"
	"os"
	"syscall"
)

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

func hasEnded(process int) bool { return errors.Is(syscall.Kill(process, 0), syscall.ESRCH) }
