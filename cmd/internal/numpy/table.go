package numpy

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A row binds one function.
type row struct {
	signature string
	body      func(c *call) python.Value
	aliases   []string
	isMethod  bool // arrays have it too, with the array as its first argument
	isUfunc   bool
	arity     int    // of a ufunc
	note      string // how it differs from NumPy's
	// convert, if set, makes Python's own value of the array that the body gives, so that a recipe need not depend on it.
	convert func(c *call, result *array) python.Value

	params   []string
	title    string
	shortcut *shortcut
	// index is its place among a session's states, if it has one.
	index int
	// isPure means that its result depends on its arguments alone, and borrows that the body keeps none of them.
	isPure, borrows bool
	// isRowMajor means that its result is, whatever its arguments are.
	isRowMajor bool
}

// fn is a row for any function. A nil result is None.
func fn(signature string, body func(c *call) python.Value) *row {
	return &row{signature: signature, body: body, params: parameters(signature), title: signature[:strings.IndexByte(signature, '(')]}
}

// lazy is a row whose result is a new array or, if that has no axes, a scalar.
func lazy(signature string, body func(c *call) expr.Array) *row {
	return fn(signature, func(c *call) python.Value { return c.result(body(c)) }).borrowing()
}

// creating is a row whose result is a new array, even if it has no axes.
func creating(signature string, body func(c *call) expr.Array) *row {
	return fn(signature, func(c *call) python.Value { return c.newArray(body(c)) }).borrowing()
}

// converted is a row whose result is Python's own value, made from a small array.
func converted(signature string, convert func(c *call, result *array) python.Value, body func(c *call) expr.Array) *row {
	r := lazy(signature, body)
	r.convert = convert
	return r
}

// borrowing marks a body that keeps none of its arguments.
func (r *row) borrowing() *row {
	r.borrows = true
	return r
}

// method makes the function a method of arrays too.
func (r *row) method() *row {
	r.isMethod = true
	return r
}

// alias gives the function more names.
func (r *row) alias(names ...string) *row {
	r.aliases = names
	return r
}

// differs records a known difference from NumPy, for the manual.
func (r *row) differs(note string) *row {
	r.note = note
	return r
}

func (r *row) name() string { return r.title }

func (r *row) names() []string { return append([]string{r.name()}, r.aliases...) }

// builtin is the row as a value of the script.
func (r *row) builtin() *python.Builtin {
	return python.Borrower(r.signature, func(th *python.Thread, args []python.Value, lent bool) (python.Value, error) {
		return r.invoke(sessionOf(th), args, lent)
	})
}

// parameters lists a signature's names, without their stars.
func parameters(signature string) []string {
	_, list, _ := strings.Cut(signature, "(")
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(" ,/*?)", r) })
}

// A table is a module, or the methods of a type.
type table struct {
	name   string
	rows   []*row
	values python.Members // what is not a function
	hints  map[string]string
}

// The modules, which the files of this package fill.
var (
	numpy          = &table{name: "numpy", hints: numpyHints}
	linalg         = &table{name: "numpy.linalg"}
	fft            = &table{name: "numpy.fft"}
	random         = &table{name: "numpy.random"}
	asserts        = &table{name: "numpy.testing"}
	strideTricks   = &table{name: "numpy.lib.stride_tricks"}
	errs           = &table{name: "numpy.exceptions"}
	special        = &table{name: "scipy.special"}
	ndimage        = &table{name: "scipy.ndimage"}
	stats          = &table{name: "scipy.stats"}
	normalStats    = &table{name: "scipy.stats.norm"}
	studentStats   = &table{name: "scipy.stats.t"}
	chiSquareStats = &table{name: "scipy.stats.chi2"}
	scipyFFT       = &table{name: "scipy.fft"}
	scipyLinalg    = &table{name: "scipy.linalg"}
	signal         = &table{name: "scipy.signal"}
	signalWindows  = &table{name: "scipy.signal.windows"}
	distance       = &table{name: "scipy.spatial.distance"}
	troupe         = &table{name: "troupe"}

	modules = []*table{
		numpy, linalg, fft, random, asserts, strideTricks, errs,
		special, ndimage, stats, normalStats, studentStats, chiSquareStats, signal, signalWindows, distance, scipyFFT, scipyLinalg, troupe,
	}

	// arrayMethods are those that are not also functions.
	arrayMethods = &table{name: "numpy.ndarray"}
)

func (t *table) add(rows ...*row) { t.rows = append(t.rows, rows...) }

// define adds members that are not rows.
func (t *table) define(values python.Members) {
	if t.values == nil {
		t.values = python.Members{}
	}
	maps.Copy(t.values, values)
}

func (t *table) members(th *python.Thread) python.Members {
	members := python.Members{}
	maps.Copy(members, t.values)
	if t == numpy {
		s := sessionOf(th)
		members["True_"], members["False_"] = s.scalarOf(tiles.Bool, python.Bool(true)), s.scalarOf(tiles.Bool, python.Bool(false))
	}
	for _, r := range t.rows {
		var f python.Value = r.builtin()
		if r.isUfunc {
			f = &ufunc{r.name(), r, r.builtin()}
		}
		for _, name := range r.names() {
			members[name] = f
		}
	}
	return members
}

func functions(rows []*row) map[string]*python.Builtin {
	byName := make(map[string]*python.Builtin, len(rows))
	for _, r := range rows {
		for _, name := range r.names() {
			byName[name] = r.builtin()
		}
	}
	return byName
}

// methodRows are the methods of arrays and scalars.
func methodRows() []*row {
	shared := slices.DeleteFunc(slices.Clone(numpy.rows), func(r *row) bool { return !r.isMethod })
	return append(shared, arrayMethods.rows...)
}
