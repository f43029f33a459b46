package numpy

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/resident"
)

// attributes are what arrays and scalars have besides methods.
var attributes map[string]func(c *call, a *array) python.Value

func init() {
	attributes = map[string]func(c *call, a *array) python.Value{
		"shape":    func(_ *call, a *array) python.Value { return intTuple(a.shape) },
		"ndim":     func(_ *call, a *array) python.Value { return python.Int(len(a.shape)) },
		"size":     func(_ *call, a *array) python.Value { return python.Int(a.size()) },
		"dtype":    func(_ *call, a *array) python.Value { return dtype(a.dtype) },
		"itemsize": func(_ *call, a *array) python.Value { return python.Int(a.dtype.Size()) },
		"nbytes":   func(_ *call, a *array) python.Value { return python.Int(a.size() * a.dtype.Size()) },
		"T":        func(c *call, a *array) python.Value { return c.transpose(a, nil) },
		"mT":       func(c *call, a *array) python.Value { return c.matrixTranspose(a) },
		"real":     func(c *call, a *array) python.Value { return c.realPart(a) },
		"imag":     func(c *call, a *array) python.Value { return c.imagPart(a) },
		"strides":  func(_ *call, a *array) python.Value { return a.strides() },
		"flags":    func(_ *call, a *array) python.Value { return &flags{a} },
		"flat":     func(c *call, a *array) python.Value { return &flat{c.ndarray(a)} },
	}
	arrayMethods.add(
		fn("astype(a, /, dtype, order?, casting?, *, copy?)", astype),
		fn("copy(a, /, order?)", func(c *call) python.Value {
			a := c.held("a")
			if a.scalar {
				return a
			}
			return c.wrap(a.nd.Copy(c.orderFor(a, len(a.shape), "C")))
		}),
		lazy("compress(a, /, condition, axis?, out?)", compress),
		fn("item(a, /, *args)", item),
		fn("tolist(a, /)", func(c *call) python.Value {
			a := c.held("a")
			checkItems(a.dtype)
			for axis := range a.shape { // an empty array may still need many lists
				check(python.CheckLength(resident.Count(a.shape[:axis+1])))
			}
			return listOf(c.values(a))
		}),
		fn("fill(a, value, /)", func(c *call) python.Value {
			if isSequence(c.need("value")) {
				fail(python.ValueError, "setting an array element with a sequence.")
			}
			c.assign(c.held("a"), c.need("value"))
			return nil
		}),
		fn("is_integer(a, /)", func(c *call) python.Value {
			x := c.array("a")
			return c.numberOf(x.Sub(expr.Apply("floor", x)).Eq(expr.Int(0)))
		}),
	)
}

// absentAttributes are NumPy's that troupe's arrays lack, since they have no fixed memory.
const absentAttributes = "base byteswap ctypes data dump dumps getfield resize setfield tobytes tofile"

// Field implements [python.Counted].
func (a *array) Field(name string) python.Value {
	switch name {
	case "shape":
		return intTuple(a.shape)
	case "size":
		return python.Int(a.size())
	case "ndim":
		return python.Int(len(a.shape))
	case "dtype":
		return dtype(a.dtype)
	case "nbytes":
		return python.Int(a.size() * a.dtype.Size())
	case "T":
		if !a.scalar {
			return a.session.wrap(a.nd.Transposed())
		}
	}
	return nil
}

// Attr implements [python.HasAttrs].
func (a *array) Attr(_ *python.Thread, name string) (python.Value, error) {
	if get := attributes[name]; get != nil {
		return operate(a.session, func(c *call) python.Value { return get(c, a) })
	}
	if slices.Contains(strings.Fields(absentAttributes), name) {
		return nil, python.Refusef("troupe's arrays have no '%s', since they are not one block of memory; "+
			"see np.save, np.reshape and .copy()", name)
	}
	return nil, nil
}

// AttrNames implements [python.HasAttrs].
func (*array) AttrNames() []string { return slices.Collect(maps.Keys(attributes)) }

func astype(c *call) python.Value {
	if text, ok := c.need("a").(*labels); ok && c.need("dtype") != python.StrType {
		return c.literal(text, c.toDType(c.need("dtype")))
	}
	if isTime(c.need("a")) && c.need("dtype") == python.StrType {
		return c.timeTexts(c.held("a"))
	}
	a, to := c.held("a"), c.toDType(c.need("dtype"))
	if rule := c.casting("unsafe"); !canCast(a.dtype, to, rule) {
		fail(python.TypeError, "Cannot cast array data from dtype('%v') to dtype('%v') according to the rule '%s'", a.dtype, to, rule)
	}
	if !c.flagOr("copy", true) && to == a.dtype {
		return a
	}
	converted := c.inOrder(a.expression().AsType(to), c.orderFor(a, len(a.shape), "K"))
	if a.scalar {
		return converted.asScalar()
	}
	return converted
}

func item(c *call) python.Value {
	a, at := c.held("a"), c.spread("args")
	switch {
	case len(at) == 1:
		a = c.getItem(c.reshape(a, []int{-1}), python.Int(at[0]))
	case len(at) > 1:
		a = c.getItem(a, intTuple(at))
	}
	if a.size() != 1 {
		fail(python.ValueError, "can only convert an array of size 1 to a Python scalar")
	}
	checkItems(a.dtype)
	return c.item(a)
}
