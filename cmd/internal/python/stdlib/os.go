package stdlib

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadOS(th *thread) python.Members {
	environ := python.NewDict() // a copy: what a script sets there stays with the script
	for _, entry := range os.Environ() {
		name, text, _ := strings.Cut(strings.ToValidUTF8(entry, "\ufffd"), "=")
		_ = environ.SetItem(th, python.Str(name), python.Str(text)) // a str is always a valid key
	}
	members := python.Funcs(
		python.Func("getenv(key, default?)", func(th *thread, a []value) (value, error) {
			v, err := environ.Get(th, a[0])
			return orDefault(v, a[1]), err
		}),
		python.Func("getcwd()", func(*thread, []value) (value, error) { return strResult(os.Getwd()) }),
		constant("cpu_count", func() value { return python.Int(runtime.NumCPU()) }),
		constant("getpid", func() value { return python.Int(os.Getpid()) }),
		pathFunc("fspath(path)", func(_ *thread, path string, _ []value) (value, error) { return python.Str(path), nil }),
		pathFunc("mkdir(path)", func(th *thread, path string, _ []value) (value, error) { return nil, th.Files().Mkdir(path) }),
		pathFunc("makedirs(name, *, exist_ok?)", func(th *thread, path string, a []value) (value, error) {
			return nil, makeDirectory(th, path, python.Bool(true), a[0])
		}),
		pathFunc("remove(path)", removeFile), pathFunc("unlink(path)", removeFile),
		pathFunc("rmdir(path)", func(th *thread, path string, _ []value) (value, error) { return nil, th.Files().Rmdir(path) }),
		pathFunc("rename(src, dst)", rename), pathFunc("replace(src, dst)", rename),
		python.Func("listdir(path?)", func(th *thread, a []value) (value, error) {
			path, err := th.Path(orDefault(a[0], python.Str(".")))
			if err != nil {
				return nil, err
			}
			names, err := th.Files().List(path)
			return python.StrList(names), err
		}),
	)
	members["environ"], members["sep"], members["linesep"] = environ, python.Str(filepath.Separator), python.Str("\n")
	return members
}

func strResult(s string, err error) (value, error) { return python.Str(s), err }

// pathFunc is a function whose first argument names a file; a holds the others.
func pathFunc(signature string, body func(th *thread, path string, a []value) (value, error)) *python.Builtin {
	return python.Func(signature, func(th *thread, a []value) (value, error) {
		path, err := th.Path(a[0])
		if err != nil {
			return nil, err
		}
		return body(th, path, a[1:])
	})
}

func makeDirectory(th *thread, path string, parentsArg, mayExistArg value) error {
	parents, parentsErr := th.Flag(parentsArg)
	mayExist, err := th.Flag(mayExistArg)
	if err = errors.Join(parentsErr, err); err != nil {
		return err
	}
	err = th.Files().Mkdir(path)
	if parent := splitPath(strings.TrimRight(path, separator))[0]; parents && parent != "" && parent != path && errors.Is(err, fs.ErrNotExist) {
		if err = makeDirectory(th, parent, python.Bool(true), python.Bool(true)); err == nil {
			err = th.Files().Mkdir(path)
		}
	}
	if mayExist && errors.Is(err, fs.ErrExist) && hasMode(th, path, fs.FileMode.IsDir) {
		return nil
	}
	return err
}

func removeFile(th *thread, path string, _ []value) (value, error) {
	return nil, th.Files().Unlink(path)
}

func rename(th *thread, from string, a []value) (value, error) {
	to, err := th.Path(a[0])
	if err != nil {
		return nil, err
	}
	return nil, th.Files().Rename(from, to)
}
