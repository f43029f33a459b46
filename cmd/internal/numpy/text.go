package numpy

import (
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/format"
)

func init() {
	const numbersOnly = "It reads numbers of one dtype: there are no `converters`, `names` or structured dtypes."
	numpy.add(
		fn("loadtxt(fname, dtype?, comments?, delimiter?, converters?, skiprows?, usecols?, unpack?, ndmin?, "+
			"encoding?, max_rows?, *, quotechar?)", func(c *call) python.Value {
			return c.loadText(format.TextOptions{SkipRows: c.intOr("skiprows", 0), Quote: c.textOr("quotechar", "")})
		}).differs(numbersOnly),
		fn("genfromtxt(fname, dtype?, comments?, delimiter?, skip_header?, skip_footer?, converters?, missing_values?, "+
			"filling_values?, usecols?, names?, *, autostrip?, unpack?, invalid_raise?, max_rows?, encoding?, ndmin?)", genFromText).
			differs(numbersOnly),
		fn("savetxt(fname, X, fmt?, delimiter?, newline?, header?, footer?, comments?, encoding?)", saveText),
	)
}

func genFromText(c *call) python.Value {
	if c.raw("dtype") == python.None {
		refuse("genfromtxt() cannot infer a dtype for each column; give dtype=float, and pick columns with usecols")
	}
	if c.flag("names") {
		refuse("genfromtxt() makes no structured arrays; give skip_header=1, and pick columns by number")
	}
	// Neither changes a number: spaces never count, and every field that is no number is filled.
	c.raw("autostrip")
	c.raw("missing_values")
	options := format.TextOptions{
		Lenient: true, SkipRows: c.intOr("skip_header", 0), SkipFooter: c.intOr("skip_footer", 0), SkipInvalid: !c.flagOr("invalid_raise", true),
	}
	if c.has("filling_values") {
		options.Fill = mapped(c.oneOrMany(c.arg("filling_values")), c.float)
	}
	return c.loadText(options)
}

// loadText adds the options that loadtxt and genfromtxt share.
func (c *call) loadText(options format.TextOptions) python.Value {
	options.DType, options.Delimiter, options.Encoding = c.dtypeOr(0), c.textOr("delimiter", ""), c.textOr("encoding", "")
	options.Columns, options.MinDims = c.ints("usecols"), c.intOr("ndmin", 0)
	if comments := c.raw("comments"); comments == python.None {
		options.Comments = []string{}
	} else if comments != nil {
		options.Comments = must(c.th.Texts(c.oneOrMany(comments)...))
	}
	if c.has("max_rows") {
		options.MaxRows = new(c.int("max_rows"))
	}
	if c.has("converters") {
		refuse("%s() has no converters; read the file with open() and str.split, and pass the rows to np.array", c.row.name())
	}
	var a *array
	if path, err := c.th.Path(c.need("fname")); err == nil {
		a = c.opened(format.LoadText(c.readable(path, ""), options))
	} else {
		var text strings.Builder
		for _, line := range must(c.th.Texts(c.items(c.need("fname"))...)) {
			text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
		options.Encoding = ""
		a = c.opened(format.DecodeText(strings.NewReader(text.String()), "the text", options))
	}
	if c.flag("unpack") {
		return c.transpose(a, nil)
	}
	return a
}

func saveText(c *call) python.Value {
	style := format.DefaultTextStyle()
	for name, field := range map[string]*string{
		"delimiter": &style.Delimiter, "newline": &style.Newline, "header": &style.Header, "footer": &style.Footer, "comments": &style.Comments,
	} {
		*field = c.textOr(name, *field)
	}
	if c.has("fmt") {
		style.Formats = must(c.th.Texts(c.oneOrMany(c.arg("fmt"))...))
	}
	c.choice("encoding", "utf-8", "utf8", "UTF-8")
	x, options := c.placed(c.array("X")), format.SaveOptions{Text: &style}
	if path, err := c.th.Path(c.need("fname")); err == nil {
		c.save(path, x, options)
		return nil
	}
	write := must(c.th.Attr(c.need("fname"), "write"))
	target := must(format.Encode(writer{c.th, write}, "table.txt", c.dtypeOf(x), c.shapeOf(x), options))
	defer target.Abort()
	check(c.engine.Write(c.context(), []*format.Target{target}, []expr.Array{x}))
	check(target.Commit())
	return nil
}

// A writer passes text to the write method of a script's file.
type writer struct {
	th    *python.Thread
	write python.Value
}

func (w writer) Write(text []byte) (int, error) {
	_, err := w.th.Call(w.write, python.Str(text))
	return len(text), err
}
