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
	members["path"] = th.SearchPath()
	members["stdout"], members["stderr"] = th.Stdout(), th.Stderr()
	members["maxsize"] = python.Int(math.MaxInt64)
	members["platform"] = python.Str(strings.Replace(runtime.GOOS, "windows", "win32", 1))
	members["byteorder"] = python.Str("little")
	members["float_info"] = newNamedTuple("sys.float_info", []string{
		"max", "max_exp", "max_10_exp", "min", "min_exp", "min_10_exp", "dig", "mant_dig", "epsilon", "radix", "rounds",
	}).of(python.Tuple{
		python.Float(math.MaxFloat64), python.Int(1024), python.Int(308), python.Float(0x1p-1022), python.Int(-1021),
		python.Int(-307), python.Int(15), python.Int(53), python.Float(0x1p-52), python.Int(2), python.Int(1),
	})
	return members
}
