package stdlib

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
)

const separator = string(filepath.Separator)

func loadOSPath(*thread) python.Members {
	members := python.Funcs(
		fileTest("exists", anyMode), fileTest("isfile", fs.FileMode.IsRegular), fileTest("isdir", fs.FileMode.IsDir),
		pathFunc("join(path, /, *more)", func(th *thread, path string, a []value) (value, error) {
			return strResult(joinPaths(th, path, a[0].(python.Tuple)))
		}),
		pathFunc("isabs(path)", func(_ *thread, path string, _ []value) (value, error) {
			return python.Bool(filepath.IsAbs(path)), nil
		}),
		pathFunc("getsize(filename)", func(th *thread, path string, _ []value) (value, error) {
			info, err := th.Files().Stat(path)
			if err != nil {
				return nil, err
			}
			return python.Int(info.Size()), nil
		}),
	)
	for name, change := range map[string]func(string) (string, error){
		"abspath": filepath.Abs, "realpath": scriptfs.Resolve, "expanduser": expandUser,
		"normpath": func(path string) (string, error) { return filepath.Clean(path), nil },
		"dirname":  func(path string) (string, error) { return splitPath(path)[0], nil },
		"basename": func(path string) (string, error) { return splitPath(path)[1], nil },
	} {
		members[name] = pathFunc(name+"(path)", func(_ *thread, path string, _ []value) (value, error) {
			return strResult(change(path))
		})
	}
	for name, split := range map[string]func(string) [2]string{"split": splitPath, "splitext": splitExtension} {
		members[name] = pathFunc(name+"(path)", func(_ *thread, path string, _ []value) (value, error) {
			parts := split(path)
			return python.Tuple{python.Str(parts[0]), python.Str(parts[1])}, nil
		})
	}
	members["sep"] = python.Str(separator)
	return members
}

func anyMode(fs.FileMode) bool { return true }

func hasMode(th *thread, path string, test func(fs.FileMode) bool) bool {
	info, err := th.Files().Stat(path)
	return err == nil && test(info.Mode())
}

func fileTest(name string, test func(fs.FileMode) bool) *python.Builtin {
	return pathFunc(name+"(path)", func(th *thread, path string, _ []value) (value, error) {
		return python.Bool(hasMode(th, path, test)), nil
	})
}

// joinPaths differs from filepath.Join: it cleans nothing, and an absolute part starts afresh.
func joinPaths(th *thread, path string, more []value) (string, error) {
	for _, v := range more {
		switch part, err := th.Path(v); {
		case err != nil:
			return "", err
		case filepath.IsAbs(part) || path == "":
			path = part
		default:
			path = strings.TrimSuffix(path, separator) + separator + part
		}
	}
	return path, nil
}

func splitPath(path string) [2]string {
	directory, name := filepath.Split(path)
	if trimmed := strings.TrimRight(directory, separator); trimmed != "" {
		directory = trimmed
	}
	return [2]string{directory, name}
}

func splitExtension(path string) [2]string {
	extension := filepath.Ext(strings.TrimLeft(splitPath(path)[1], "."))
	return [2]string{strings.TrimSuffix(path, extension), extension}
}

func expandUser(path string) (string, error) {
	rest, found := strings.CutPrefix(path, "~")
	if !found {
		return path, nil
	}
	if rest != "" && !os.IsPathSeparator(rest[0]) {
		return "", python.Refusef("expanduser knows only the home of the current user: write the path in full")
	}
	home, err := os.UserHomeDir()
	return home + rest, err
}
