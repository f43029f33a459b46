package stdlib

import (
	"math"
	"runtime"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadSys(th *thread) python.Members {
	members := python.Funcs(
		python.Func("exit(status?, /)", python.Exit),
		constant("getrecursionlimit", func() value { return python.Int(th.RecursionLimit) }),
		python.Func("setrecursionlimit(limit, /)", func(th *thread, a []value) (value, error) {
			limit, err := th.Index(a[0])
			if err != nil {
				return nil, err
			}
			if limit < 1 {
				return nil, python.Errorf(python.ValueError, "recursion limit must be greater or equal than 1")
			}
			th.RecursionLimit = limit
			return nil, nil
		}),
	)
	members["argv"] = python.StrList(th.Argv())
	members["stdout"], members["stderr"] = th.Stdout(), th.Stderr()
	members["maxsize"] = python.Int(math.MaxInt64)
	members["platform"] = python.Str(strings.Replace(runtime.GOOS, "windows", "win32", 1))
	members["byteorder"] = python.Str("little")
	return members
}
