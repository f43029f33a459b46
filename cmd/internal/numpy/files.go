package numpy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/format"
)

func init() {
	numpy.add(
		fn("load(file, mmap_mode?, allow_pickle?)", load).
			differs("It takes a path, and reads values only as they are needed. `mmap_mode` is \"r\" or \"c\"."),
		fn("save(file, arr, allow_pickle?)", func(c *call) python.Value {
			c.raw("allow_pickle")
			c.save(withExtension(c.path("file"), ".npy"), c.array("arr"), format.SaveOptions{})
			return nil
		}).differs("It takes a path."),
		fn("savez(file, *args, allow_pickle?, **kwds)", func(c *call) python.Value { return c.saveArchive(false) }),
		fn("savez_compressed(file, *args, allow_pickle?, **kwds)", func(c *call) python.Value { return c.saveArchive(true) }),
	)
	archiveMethods.add(
		fn("keys(self)", func(c *call) python.Value { return python.StrList(c.archive().keys) }),
		fn("values(self)", func(c *call) python.Value {
			return c.eachMember(func(_ string, member python.Value) python.Value { return member })
		}),
		fn("items(self)", func(c *call) python.Value {
			return c.eachMember(func(key string, member python.Value) python.Value { return python.Tuple{python.Str(key), member} })
		}),
		fn("get(self, key, default?)", func(c *call) python.Value {
			z, key, otherwise := c.archive(), c.textOr("key", ""), c.raw("default")
			if !slices.Contains(z.keys, key) {
				return otherwise
			}
			return c.member(z, key)
		}),
		fn("close(self)", func(c *call) python.Value {
			c.archive()
			return nil
		}),
	)
}

func (c *call) path(name string) string {
	if _, ok := c.need(name).(*python.File); ok {
		refuse("%s() takes a path, not an open file", c.row.name())
	}
	return must(c.th.Path(c.need(name)))
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, extension) + extension
}

// opened is the array in a file.
func (c *call) opened(source *format.Source, err error) *array {
	check(err)
	if source.DType().IsComplex() {
		refuse("a script cannot load %v", source.DType())
	}
	c.reordered = source.ColumnMajor()
	return c.newArray(expr.FromSource(source))
}

func (c *call) save(path string, x expr.Array, options format.SaveOptions) {
	if !c.isRehearsal() {
		c.anticipate(x)
	}
	engine, s := c.engine, saving{name: path, key: options.Key}
	s.write = func(ctx context.Context, path string) error { return engine.Save(ctx, path, x, options) }
	if options.Text == nil {
		s.array = &x
	}
	c.commit(s)
}

func load(c *call) python.Value {
	path, mode := c.path("file"), c.choice("mmap_mode", "c", "r")
	c.raw("allow_pickle")
	if x := c.unsaved(path, ""); x != nil {
		return c.newArray(*x)
	}
	if path = c.readable(path, ""); isZip(path) {
		return &archive{c.Session, path, must(format.Keys(path))}
	}
	a := c.opened(format.Open(path, format.Options{Format: "npy"}))
	if mode == "r" {
		layout, _ := a.layout()
		return a.through(lens{get: func(whole expr.Array) expr.Array { return whole }}, a.shape, &layout)
	}
	return a
}

// isZip tells .npz from .npy as NumPy does, by the contents.
func isZip(path string) bool {
	f := must(os.Open(path))
	defer f.Close()
	var magic [2]byte
	_, err := io.ReadFull(f, magic[:])
	return err == nil && string(magic[:]) == "PK"
}

func (c *call) saveArchive(compress bool) python.Value {
	c.raw("allow_pickle")
	var members []format.Member
	var arrays []expr.Array
	add := func(key string, v python.Value) {
		a := c.asArray(v)
		members, arrays = append(members, format.Member{Key: key, DType: a.dtype, Shape: a.shape}), append(arrays, a.expression())
	}
	for key, v := range python.AsDict(c.need("kwds")).All() {
		add(string(key.(python.Str)), v)
	}
	for i, v := range c.items(c.need("args")) {
		add(fmt.Sprint("arr_", i), v)
	}
	if !c.isRehearsal() {
		c.anticipate(arrays...)
	}
	engine := c.engine
	c.commit(saving{name: withExtension(c.path("file"), ".npz"), write: func(ctx context.Context, path string) error {
		out, err := format.CreateArchive(path, members, format.SaveOptions{Compress: compress})
		if err != nil {
			return err
		}
		defer out.Abort()
		if err := engine.Write(ctx, out.Targets(), arrays); err != nil {
			return err
		}
		return out.Commit()
	}})
	return nil
}

// An archive is what np.load gives for a .npz file.
type archive struct {
	session *Session
	path    string
	keys    []string
}

var (
	archiveType    = class("lib.npyio.NpzFile")
	archiveMethods = &table{name: archiveType.Name}
)

func (c *call) archive() *archive { return c.need("self").(*archive) }

func (c *call) member(z *archive, key string) *array {
	if !slices.Contains(z.keys, key) {
		check(c.th.Raise(python.KeyError, python.Str(key+" is not a file in the archive")))
	}
	return c.opened(format.Open(z.path, format.Options{Key: key, Format: "npz"}))
}

func (c *call) eachMember(item func(key string, member python.Value) python.Value) python.Value {
	z := c.archive()
	return python.NewList(mapped(z.keys, func(key string) python.Value { return item(key, c.member(z, key)) }))
}

func (*archive) Type() *python.Type { return archiveType }

func (z *archive) GetItem(th *python.Thread, key python.Value) (python.Value, error) {
	return operate(z.session, func(c *call) python.Value { return c.member(z, strings.TrimSuffix(must(th.Text(key)), ".npy")) })
}

func (z *archive) Iter(th *python.Thread) (python.Iterator, error) {
	return python.StrList(z.keys).Iter(th)
}

func (z *archive) Len(*python.Thread) (int, error) { return len(z.keys), nil }

func (z *archive) Attr(_ *python.Thread, name string) (python.Value, error) {
	return python.Members{"files": python.StrList(z.keys)}[name], nil
}

func (*archive) AttrNames() []string { return []string{"files"} }

func (z *archive) Repr(*python.Thread) (string, error) {
	return fmt.Sprintf("NpzFile '%s' with keys: %s", z.path, cmp.Or(strings.Join(z.keys, ", "), "none")), nil
}

func (z *archive) Enter(*python.Thread) (python.Value, error) { return z, nil }

func (*archive) Exit(*python.Thread) error { return nil }
