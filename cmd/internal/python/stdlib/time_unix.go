//go:build unix

package stdlib

import "syscall"

// processTime is the processor time of all threads, in nanoseconds.
func processTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail for this process
	return usage.Utime.Nano() + usage.Stime.Nano()
}
