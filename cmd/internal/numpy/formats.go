package numpy

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles/format"
)

func init() {
	troupe.add(
		fn("load(path, key?, *, strict?, raw?, columns?, header?)", loadAnyFormat).
			differs("The array in a file of any [format](formats.md). With `strict`, a missing Zarr chunk is an error. "+
				"`raw` leaves packed values as they are stored. `columns` and `header` are for [tables](formats.md#tables)."),
		fn("save(path, x, chunks?, like?, *, key?, compress?, dims?, attrs?, zarr_format?)", saveAnyFormat).
			differs("Writes the format that the extension names, and refuses a keyword that it has no use for. "+
				"A volume has the geometry of `like`, or of the volume it came from."),
	)
}

func loadAnyFormat(c *call) python.Value {
	path, options := c.path("path"), format.Options{Key: c.textOr("key", ""), Strict: c.flag("strict"), Raw: c.flag("raw"), Context: c.context()}
	if c.has("header") {
		header, isBool := c.arg("header").(python.Bool)
		if !isBool { // pandas' header=0 means the opposite of False
			fail(python.TypeError, "header must be True, False or None")
		}
		options.Header = new(bool(header))
	}
	if c.has("columns") {
		options.Columns, options.Vector = mapped(c.oneOrMany(c.arg("columns")), c.tableColumn), !isSequence(c.arg("columns"))
	}
	if x := c.unsaved(path, options.Key); x != nil && !options.Raw && options.Header == nil && options.Columns == nil {
		return c.newArray(*x)
	}
	return c.opened(format.Open(c.readable(path, options.Key), options))
}

func (c *call) tableColumn(v python.Value) format.Column {
	name, isName := v.(python.Str)
	if !isName {
		return format.Column{Position: c.index(v)}
	}
	if name == "" {
		fail(python.ValueError, "pick a column that has no name by its position")
	}
	return format.Column{Name: string(name)}
}

func saveAnyFormat(c *call) python.Value {
	path, options := c.path("path"), format.SaveOptions{Chunks: c.ints("chunks"), Key: c.textOr("key", ""), ZarrVersion: c.intOr("zarr_format", 0)}
	if c.isZarr(path) {
		options.Format = "zarr" // a rehearsal saves where there is no old array to show it
	}
	if c.has("compress") {
		options.Compress, options.Uncompressed = c.flag("compress"), !c.flag("compress")
	}
	if c.has("like") {
		if options.Geometry = c.geometry("like"); !format.IsVolume(path) {
			fail(python.ValueError, "only NIfTI and NRRD files have a geometry; leave out 'like', or choose another name than %s", path)
		}
	}
	if c.has("dims") {
		options.Dims = append([]string{}, must(c.th.Texts(c.oneOrMany(c.arg("dims"))...))...)
	}
	if c.has("attrs") {
		if python.AsDict(c.arg("attrs")) == nil {
			fail(python.TypeError, "attrs must be a dict")
		}
		options.Attrs = c.attribute(c.arg("attrs"), 0).(map[string]any)
	}
	c.save(path, c.array("x"), options)
	return nil
}

func (c *call) isZarr(path string) bool {
	return slices.ContainsFunc([]string{"zarr.json", ".zarray", ".zgroup"}, func(metadata string) bool {
		_, err := c.th.Files().Stat(filepath.Join(path, metadata))
		return err == nil
	})
}

// attribute is a value as package json takes it.
func (c *call) attribute(v python.Value, depth int) any {
	const deepest = 64
	if depth > deepest {
		fail(python.ValueError, "attrs are nested more than %d deep, or contain themselves", deepest)
	}
	if d := python.AsDict(v); d != nil {
		object := map[string]any{}
		for key, value := range d.All() {
			object[must(c.th.Text(key))] = c.attribute(value, depth+1)
		}
		return object
	}
	switch v := v.(type) {
	case python.Str:
		return string(v)
	case python.Bool:
		return bool(v)
	case python.Float:
		return float64(v)
	case *array:
		return c.attribute(must(c.th.Call(must(c.th.Attr(v, "tolist")))), depth+1)
	}
	switch {
	case v == python.None:
		return nil
	case v.Type() == python.IntType:
		return json.Number(must(c.th.Str(v)))
	case !isSequence(v):
		fail(python.TypeError, "attrs cannot hold a %s; give text, numbers, lists and dicts", v.Type().Name)
	}
	return mapped(c.items(v), func(item python.Value) any { return c.attribute(item, depth+1) })
}
