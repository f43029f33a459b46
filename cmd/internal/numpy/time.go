package numpy

import (
	"cmp"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

func init() {
	numpy.add(
		fn("datetime_as_string(arr, unit?)", func(c *call) python.Value {
			a := c.held("arr")
			if a.dtype.Kind() != 'M' {
				fail(python.TypeError, "input must have type NumPy datetime")
			}
			return c.timeTexts(c.result(a.expression().AsType(tiles.Datetime64(c.unit()))))
		}),
		fn("datetime_data(dtype, /)", func(c *call) python.Value {
			t := c.toDType(c.need("dtype"))
			if !t.IsTime() {
				fail(python.TypeError, "cannot get datetime metadata from non-datetime type")
			}
			return python.Tuple{python.Str(t.Unit().String()), python.Int(1)}
		}),
	)
}

// timeClass is datetime64 or timedelta64, whose scalars have any unit.
func timeClass(dtypeIn func(tiles.Unit) tiles.DType, base *python.Type) *python.Type {
	name := dtypeIn(tiles.Generic).String()
	t := class(name, base)
	t.New = fn(name+"(value?, unit?, /)", func(c *call) python.Value {
		v, to := c.raw("value"), dtypeIn(c.unit())
		if _, isFloat := v.(python.Float); isFloat || isSequence(v) {
			fail(python.ValueError, "Could not convert object to NumPy %s", strings.TrimSuffix(name, "64"))
		}
		if v == nil && to.Kind() == 'm' {
			v = python.Int(0)
		}
		return c.literal(cmp.Or(v, python.None), to).asScalar()
	}).builtin()
	for unit := range tiles.Nanosecond + 1 {
		scalarTypes[dtypeIn(unit)] = t
	}
	return t
}

func (c *call) unit() tiles.Unit { return must(tiles.ParseUnit(c.textOr("unit", "generic"))) }

// parseTime reads a string or None as a scalar of a dtype, or of the string's own unit if that is generic.
func (s *Session) parseTime(v python.Value, dtype tiles.DType) python.Value {
	text := must(s.th.TextOr(v, ""))
	if dtype.Kind() == 'M' {
		count, unit, err := tiles.ParseDatetime(text, dtype.Unit())
		check(err)
		return s.scalarWith(tiles.Datetime64(unit), intBits(count))
	}
	if text == "" || strings.EqualFold(text, "NaT") {
		return s.scalarWith(dtype, intBits(tiles.NaT))
	}
	return must(s.th.Call(python.IntType, v))
}

// timeBits converts a known scalar to or from a time.
func (s *Session) timeBits(a *array, dtype tiles.DType) resident.Bits {
	if v := s.space.Converted(a.value(), dtype); v.OK() {
		return v.Bits
	}
	return ndarray.NumberOf(s.space.Gather(a.expression().AsType(dtype))[0], 0).Bits
}

// timeKey is equal for equal times, whatever their units.
func timeKey(count int64, dtype tiles.DType) python.Value {
	t := dtype.Unit().Time(count)
	return python.Tuple{scalarTypes[dtype], python.Int(t.Unix()), python.Int(t.Nanosecond())}
}

// checkItems refuses the elements that NumPy would turn into objects of module datetime.
func checkItems(dtype tiles.DType) {
	unit := dtype.Unit()
	if counted := unit == tiles.Generic || unit == tiles.Nanosecond || dtype.Kind() == 'm' && unit <= tiles.Month; !counted {
		refuse("scripts have no module datetime; use list(x) for NumPy's scalars, x.astype(str) or x.astype(int)")
	}
}

// timeTexts is a string, or an array of them.
func (c *call) timeTexts(a *array) python.Value {
	check(python.CheckLength(a.size()))
	d, texts := c.values(a), make(python.Tuple, a.size())
	for i := range texts {
		texts[i] = python.Str(tiles.FormatTime(d.Int64(i), a.dtype))
	}
	if a.scalar {
		return texts[0]
	}
	words, codes := c.encode(texts)
	return &labels{c.reshape(c.literal(codes[0], tiles.Int64), a.shape), words}
}

func isTime(v python.Value) bool {
	a, ok := v.(*array)
	return ok && a.dtype.IsTime()
}

// steppingTimes is np.arange where the dtype or a bound is a time. The start and the step may be nil.
func (c *call) steppingTimes(dtype tiles.DType, start, stop, step python.Value) expr.Array {
	bound := func(v python.Value) expr.Array {
		if v.Type() == python.StrType {
			v = c.parseTime(v, tiles.Datetime64(tiles.Generic))
		}
		return c.weak(v)
	}
	zero, one := python.Value(python.Int(0)), python.Value(python.Int(1))
	return expr.ArangeTimes(dtype, bound(cmp.Or(start, zero)), bound(stop), bound(cmp.Or(step, one)))
}
