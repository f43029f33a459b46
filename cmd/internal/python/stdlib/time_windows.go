package stdlib

import "syscall"

// processTime is the processor time of all threads, in nanoseconds.
func processTime() int64 {
	var creation, exit, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // neither call can fail for this process
	_ = syscall.GetProcessTimes(self, &creation, &exit, &kernel, &user)
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return (ticks(kernel) + ticks(user)) * 100
}
