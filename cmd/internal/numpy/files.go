package numpy

import (
	"context"
	"fmt"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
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
	if source.ColumnMajor() {
		return c.inOrder(expr.FromSource(source), ndarray.ColumnMajor(len(source.Shape())))
	}
	return c.inOrder(expr.FromSource(source), nil)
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
	path = c.readable(path, "")
	source, err := format.Open(path, format.Options{Format: "npy", Context: c.context()})
	if err != nil || source.Info().Key != "" {
		// NumPy too tells .npz from .npy by the contents.
		if members, failed := format.OpenCollection(path, format.Options{Format: "npy", Context: c.context()}); failed == nil {
			if err == nil {
				defer source.Close()
			}
			return &archive{session: c.Session, name: format.Redact(c.path("file")), members: members}
		}
	}
	a := c.opened(source, err)
	if mode == "r" {
		a.setWritable(false)
	}
	return a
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
		out, err := format.CreateArchive(path, members, format.SaveOptions{Compress: compress, Context: ctx})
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
