package stdlib

import (
	"time"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadTime(*thread) python.Members { return timeMembers(time.Now, processTime) }

// SteadyTime is a time module for a script that must do the same in every run.
// Its clock starts at the epoch, and each reading moves it on by a millisecond.
func SteadyTime() python.Module {
	return python.Module{Name: "time", Load: func(*thread) python.Members {
		now := time.Unix(0, 0)
		tick := func() time.Time {
			now = now.Add(time.Millisecond)
			return now
		}
		return timeMembers(tick, func() int64 { return tick().UnixNano() })
	}}
}

func timeMembers(now func() time.Time, busy func() int64) python.Members {
	start := now()
	members := python.Funcs(python.Func("sleep(seconds, /)", sleep))
	elapsed := func() int64 { return int64(now().Sub(start)) }
	for name, read := range map[string]func() int64{
		"time": func() int64 { return now().UnixNano() }, "perf_counter": elapsed, "monotonic": elapsed, "process_time": busy,
	} {
		members[name] = constant(name, func() value { return python.Float(read()) / 1e9 })
		members[name+"_ns"] = constant(name+"_ns", func() value { return python.Int(read()) })
	}
	return members
}

func sleep(th *thread, a []value) (value, error) {
	seconds, err := th.Float(a[0])
	if err != nil {
		return nil, err
	}
	if seconds < 0 || seconds != seconds {
		return nil, python.Errorf(python.ValueError, "sleep length must be non-negative")
	}
	if err := th.Flush(); err != nil {
		return nil, err
	}
	const longest = 1e9 // seconds, which a Duration can hold
	select {
	case <-time.After(time.Duration(min(seconds, longest) * float64(time.Second))):
		return nil, nil
	case <-th.Context().Done():
		return nil, th.Context().Err()
	}
}
