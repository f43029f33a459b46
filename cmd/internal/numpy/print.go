package numpy

import (
	"math"

	"github.com/troupe-array/troupe/cmd/internal/numpy/printing"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

const printParameters = "(precision?, threshold?, edgeitems?, linewidth?, suppress?, nanstr?, infstr?, formatter?, sign?, floatmode?)"

func init() {
	numpy.add(
		fn("set_printoptions"+printParameters, func(c *call) python.Value {
			c.style = c.printStyle("linewidth", "suppress")
			return nil
		}).differs("There is no `legacy` mode."),
		fn("printoptions"+printParameters, func(c *call) python.Value {
			return &styleScope{c.Session, c.printStyle("linewidth", "suppress")}
		}),
		fn("get_printoptions()", func(c *call) python.Value {
			o := c.style
			return c.dict([]string{"edgeitems", "threshold", "floatmode", "precision", "suppress", "linewidth", "nanstr", "infstr", "sign"},
				python.Int(o.EdgeItems), python.Int(o.Threshold), python.Str(o.FloatMode), python.Int(o.Precision),
				python.Bool(o.Suppress), python.Int(o.LineWidth), python.Str(o.NaN), python.Str(o.Inf), python.Str(o.Sign))
		}),
		fn("array2string(a, max_line_width?, precision?, suppress_small?, separator?, prefix?, *, "+
			"formatter?, threshold?, edgeitems?, sign?, floatmode?, suffix?)", func(c *call) python.Value {
			o := c.printStyle("max_line_width", "suppress_small")
			layout := printing.Style{Separator: c.textOr("separator", " "), Prefix: c.textOr("prefix", ""), Suffix: c.textOr("suffix", "")}
			return python.Str(o.Brackets(c.sample(c.held("a"), o), layout))
		}),
		fn("array_str(a, max_line_width?, precision?, suppress_small?)", func(c *call) python.Value {
			o := c.printStyle("max_line_width", "suppress_small")
			return python.Str(o.Str(c.sample(c.held("a"), o)))
		}),
		fn("array_repr(arr, max_line_width?, precision?, suppress_small?)", func(c *call) python.Value {
			o := c.printStyle("max_line_width", "suppress_small")
			return python.Str(o.Repr(c.sample(c.held("arr"), o)))
		}),
		fn("errstate(*, all?, divide?, over?, under?, invalid?)", func(c *call) python.Value {
			c.errorModes()
			return &styleScope{c.Session, c.style}
		}).differs(noWarnings),
		fn("seterr(all?, divide?, over?, under?, invalid?)", func(c *call) python.Value {
			c.errorModes()
			return python.NewDict()
		}).differs(noWarnings),
	)
}

const noWarnings = "Floating-point errors neither warn nor raise, so only \"ignore\" and \"warn\" are taken."

func (c *call) errorModes() {
	for _, name := range c.params {
		c.choice(name, "ignore", "warn")
	}
}

func (c *call) dict(keys []string, values ...python.Value) *python.Dict {
	d := python.NewDict()
	for i, key := range keys {
		check(d.SetItem(c.th, python.Str(key), values[i]))
	}
	return d
}

// A printStyle is NumPy's print options.
type printStyle struct {
	printing.Options
	formatters *python.Dict // may be nil
}

// printStyle is the session's, changed by the call's arguments. Two of those go by several names.
func (c *call) printStyle(width, suppress string) printStyle {
	o := c.style
	o.Precision, o.EdgeItems = c.intOr("precision", o.Precision), c.intOr("edgeitems", o.EdgeItems)
	if o.Precision < 0 || o.EdgeItems < 0 {
		fail(python.ValueError, "precision and edgeitems must be >= 0")
	}
	const unlimited = 1 << 53
	o.Threshold = int(math.Min(c.floatOr("threshold", float64(o.Threshold)), unlimited))
	o.LineWidth = int(math.Min(c.floatOr(width, float64(o.LineWidth)), unlimited))
	o.NaN, o.Inf = c.textOr("nanstr", o.NaN), c.textOr("infstr", o.Inf)
	if c.has(suppress) {
		o.Suppress = c.flag(suppress)
	}
	o.Sign = c.choice("sign", o.Sign, "-", "+", " ")
	o.FloatMode = printing.FloatMode(c.choice("floatmode", string(o.FloatMode), "fixed", "unique", "maxprec", "maxprec_equal"))
	if c.has("formatter") {
		if o.formatters = python.AsDict(c.arg("formatter")); o.formatters == nil {
			fail(python.TypeError, "formatter must be a dict of functions")
		}
	} else if suppress == "suppress" {
		o.formatters = nil // as in NumPy, setting any option resets them
	}
	return o
}

// A styleScope sets the print options within a with statement.
type styleScope struct {
	session *Session
	other   printStyle
}

var styleScopeType = class("printoptions")

func (*styleScope) Type() *python.Type { return styleScopeType }

func (s *styleScope) Enter(th *python.Thread) (python.Value, error) { return python.None, s.Exit(th) }

func (s *styleScope) Exit(*python.Thread) error {
	s.session.style, s.other = s.other, s.session.style
	return nil
}

// sample evaluates the elements of a that are printed.
func (c *call) sample(a *array, o printStyle) printing.Sample {
	s := printing.Sample{Shape: a.shape}
	if a.size() <= o.Threshold || len(a.shape) == 0 {
		s.Values = c.values(a)
	} else {
		s.Values = c.gather(corners(a, o.Options))[0]
	}
	if format := c.formatter(o, a.dtype); format != nil {
		s.Words = make([]string, s.Values.Size())
		for i := range s.Words {
			s.Words[i] = must(c.th.Text(must(c.th.Call(format, c.scalarOf(a.dtype, numberAt(s.Values, i))))))
		}
	}
	return s
}

// corners has the ends of each axis whose middle is left out.
func corners(a *array, o printing.Options) expr.Array {
	x, edge := a.expression(), o.Edge()
	var before []expr.Index
	for axis, length := range a.shape {
		if o.Elided(a.shape, axis) {
			x = expr.Concatenate(axis, x.Index(append(before, expr.Range(0, edge))...), x.Index(append(before, expr.Range(length-edge, length))...))
		}
		before = append(before, expr.Whole())
	}
	return x
}

func (c *call) formatter(o printStyle, t tiles.DType) python.Value {
	if o.formatters == nil {
		return nil
	}
	kind := map[byte]string{'b': "bool", 'i': "int", 'u': "int", 'f': "float", 'c': "complex", 'M': "datetime", 'm': "timedelta"}[t.Kind()]
	for _, key := range []string{kind, kind + "_kind", kind + "float", "all"} {
		if f := must(o.formatters.Get(c.th, python.Str(key))); python.Given(f) {
			return f
		}
	}
	return nil
}

// Str implements [python.HasStr].
func (a *array) Str(*python.Thread) (string, error) {
	return operate(a.session, func(c *call) string {
		if c.rehearses(a) {
			return notComputed
		}
		if len(a.shape) == 0 {
			return printing.Scalar(c.single(a), 0)
		}
		return c.style.Str(c.sample(a, c.style))
	})
}

// Repr implements [python.HasRepr].
func (a *array) Repr(*python.Thread) (string, error) {
	return operate(a.session, func(c *call) string {
		if c.rehearses(a) {
			return notComputed
		}
		if a.scalar {
			return printing.ScalarRepr(c.single(a), 0)
		}
		return c.style.Repr(c.sample(a, c.style))
	})
}

// single is the value of an array without axes, which a scalar remembers.
func (c *call) single(a *array) *tiles.Dense {
	if a.scalar {
		c.item(a)
	}
	return c.values(a)
}

// Format implements [python.HasFormat].
func (a *array) Format(th *python.Thread, spec string) (string, error) {
	switch {
	case len(a.shape) == 0 && a.dtype.IsTime():
		text, err := a.Str(th)
		if err != nil {
			return "", err
		}
		return th.Format(python.Str(text), spec)
	case len(a.shape) == 0:
		return operate(a.session, func(c *call) string {
			if c.rehearses(a) {
				return notComputed
			}
			return must(th.Format(c.item(a), spec))
		})
	case spec == "":
		return a.Str(th)
	}
	return "", python.Errorf(python.TypeError, "unsupported format string passed to numpy.ndarray.__format__")
}
