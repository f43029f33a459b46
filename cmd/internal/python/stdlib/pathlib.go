package stdlib

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
)

// A path is a pathlib.Path.
type path struct{ text string }

var pathType = &python.Type{
	Name:   "pathlib.PosixPath",
	Absent: "chmod is_symlink match parents read_bytes relative_to rename replace rglob rmdir stat suffixes touch write_bytes",
}

func loadPathlib(*thread) python.Members { return python.Members{"Path": pathType} }

// newPath drops empty parts and ".", but keeps "..".
func newPath(s string) *path {
	parts := slices.DeleteFunc(strings.Split(filepath.ToSlash(s), "/"), func(p string) bool { return p == "" || p == "." })
	switch text := strings.Join(parts, separator); {
	case s != "" && os.IsPathSeparator(s[0]):
		return &path{separator + text}
	case text != "":
		return &path{text}
	}
	return &path{"."}
}

func pathResult(s string, err error) (value, error) { return newPath(s), err }

func (*path) Type() *python.Type { return pathType }

func (p *path) Path() string { return p.text }

func (p *path) Str(*thread) (string, error) { return p.text, nil }

func (p *path) Repr(th *thread) (string, error) { return reprCall(th, "PosixPath", python.Str(p.text)) }

func (p *path) Key(*thread) (value, error) { return python.Tuple{pathType, python.Str(p.text)}, nil }

func (p *path) Binary(th *thread, op python.Op, other value, reflected bool) (value, error) {
	operands := []value{p, other}
	if reflected {
		slices.Reverse(operands)
	}
	if _, err := th.Path(other); err == nil && op == python.Div {
		return pathResult(joinPaths(th, "", operands))
	}
	if other, ok := other.(*path); ok && op.IsComparison() && !reflected {
		return th.Binary(op, p.parts(), other.parts())
	}
	return nil, nil
}

func (p *path) parts() python.Tuple {
	parts := strings.FieldsFunc(p.text, func(r rune) bool { return r == filepath.Separator })
	if p.text == "." {
		parts = nil
	} else if os.IsPathSeparator(p.text[0]) {
		parts = slices.Insert(parts, 0, separator)
	}
	return python.StrList(parts).Items
}

// split returns the directory, the stem and the suffix.
func (p *path) split() (directory, stem, suffix string) {
	if p.text == "." {
		return "", "", ""
	}
	directory, name := filepath.Split(p.text)
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && dot < len(name)-1 {
		return directory, name[:dot], name[dot:]
	}
	return directory, name, ""
}

func (*path) AttrNames() []string { return []string{"name", "parent", "parts", "stem", "suffix"} }

func (p *path) Attr(_ *thread, name string) (value, error) {
	directory, stem, suffix := p.split()
	return python.Members{
		"name": python.Str(stem + suffix), "stem": python.Str(stem), "suffix": python.Str(suffix),
		"parent": newPath(directory), "parts": p.parts(),
	}[name], nil
}

// renamer is a method that replaces a part of the last name.
func renamer(name string, join func(stem, suffix, part string) string) *python.Builtin {
	return python.Method(name+"(self, part)", func(th *thread, p *path, a []value) (value, error) {
		part, err := th.Text(a[0])
		directory, stem, suffix := p.split()
		badSuffix := name == "with_suffix" && part != "" && (part[0] != '.' || part == ".")
		if err == nil && (stem == "" || badSuffix || strings.Contains(part, separator)) {
			err = python.Errorf(python.ValueError, "%s() cannot put '%s' in '%s'", name, part, p.text)
		}
		return pathResult(directory+join(stem, suffix, part), err)
	})
}

func pathChanger(name string, change func(string) (string, error)) *python.Builtin {
	return pathFunc(name+"(self)", func(_ *thread, path string, _ []value) (value, error) { return pathResult(change(path)) })
}

// useFile opens a file, calls one of its methods, and closes it.
func useFile(th *thread, path, mode string, encoding value, method string, args ...value) (value, error) {
	file, err := th.Call(python.Open, python.Str(path), python.Str(mode), python.None, orDefault(encoding, python.None))
	if err != nil {
		return nil, err
	}
	result, err := callMethod(th, file, method, args...)
	return result, errors.Join(err, file.(*python.File).Exit(th))
}

var pathIteratorType = &python.Type{Name: "generator"}

func pathIterator(th *thread, directory string, names []string) value {
	next, _ := python.StrList(names).Iter(th)
	return th.NewIterator(pathIteratorType, next.Map(func(name value) (value, error) {
		return pathResult(joinPaths(th, directory, []value{name}))
	}))
}

func init() {
	pathType.New = python.Func("Path(*parts)", func(th *thread, a []value) (value, error) {
		return pathResult(joinPaths(th, "", a[0].(python.Tuple)))
	})
	pathType.Statics = python.Funcs(
		python.Func("cwd()", func(*thread, []value) (value, error) { return pathResult(os.Getwd()) }),
		python.Func("home()", func(*thread, []value) (value, error) { return pathResult(os.UserHomeDir()) }),
	)
	pathType.Methods = python.Methods(
		fileTest("exists", anyMode), fileTest("is_file", fs.FileMode.IsRegular), fileTest("is_dir", fs.FileMode.IsDir),
		pathChanger("resolve", scriptfs.Resolve), pathChanger("absolute", filepath.Abs), pathChanger("expanduser", expandUser),
		renamer("with_name", func(_, _, name string) string { return name }),
		renamer("with_stem", func(_, suffix, stem string) string { return stem + suffix }),
		renamer("with_suffix", func(stem, _, suffix string) string { return stem + suffix }),
		pathFunc("as_posix(self)", func(_ *thread, path string, _ []value) (value, error) {
			return python.Str(filepath.ToSlash(path)), nil
		}),
		pathFunc("joinpath(self, *parts)", func(th *thread, path string, a []value) (value, error) {
			return pathResult(joinPaths(th, path, a[0].(python.Tuple)))
		}),
		pathFunc("mkdir(self, *, parents?, exist_ok?)", func(th *thread, path string, a []value) (value, error) {
			return nil, makeDirectory(th, path, a[0], a[1])
		}),
		pathFunc("unlink(self, missing_ok?)", func(th *thread, path string, a []value) (value, error) {
			if mayLack, err := th.Flag(a[0]); err != nil || mayLack && !hasMode(th, path, anyMode) {
				return nil, err
			}
			return removeFile(th, path, nil)
		}),
		python.Func("open(self, *args, **kwargs)", func(th *thread, a []value) (value, error) {
			return python.Open.Call(th, python.Args{Positional: append(a[:1:1], a[1].(python.Tuple)...), Keywords: keywords(a[2])})
		}),
		pathFunc("read_text(self, encoding?)", func(th *thread, path string, a []value) (value, error) {
			return useFile(th, path, "r", a[0], "read")
		}),
		pathFunc("write_text(self, data, encoding?)", func(th *thread, path string, a []value) (value, error) {
			if _, err := th.Text(a[0]); err != nil { // before the file is emptied
				return nil, err
			}
			return useFile(th, path, "w", a[1], "write", a[0])
		}),
		pathFunc("iterdir(self)", func(th *thread, path string, _ []value) (value, error) {
			names, err := th.Files().List(path)
			return pathIterator(th, path, names), err
		}),
		pathFunc("glob(self, pattern)", func(th *thread, path string, a []value) (value, error) {
			pattern, err := th.Text(a[0])
			if err != nil {
				return nil, err
			}
			names, err := glob(th, path+separator, pattern, true)
			return pathIterator(th, path, names), err
		}),
	)
}
