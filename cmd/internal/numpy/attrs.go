package numpy

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/numpy/strided"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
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
		"real":     func(_ *call, a *array) python.Value { return a },
		"imag":     func(c *call, a *array) python.Value { return c.result(blank(a)) },
		"flat":     func(c *call, a *array) python.Value { return &flat{c.ndarray(a)} },
	}
	arrayMethods.add(
		fn("astype(a, /, dtype, order?, casting?, *, copy?)", astype),
		fn("copy(a, /, order?)", func(c *call) python.Value {
			a := c.held("a")
			if a.scalar {
				return a
			}
			return c.ordered(c.copyOf(a), a, "C")
		}),
		lazy("compress(a, /, condition, axis?, out?)", compress),
		fn("item(a, /, *args)", item),
		fn("tolist(a, /)", func(c *call) python.Value {
			a := c.held("a")
			for axis := range a.shape { // an empty array may still need many lists
				check(python.CheckLength(strided.Count(a.shape[:axis+1])))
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
		fn("conj(a, /)", func(c *call) python.Value { return c.held("a") }).alias("conjugate"),
	)
}

// absentAttributes are NumPy's that troupe's arrays lack, since they have no fixed memory.
const absentAttributes = "base byteswap ctypes data dump dumps flags getfield resize setfield setflags strides tobytes tofile"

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

// SetAttr implements [python.HasSetAttr].
func (*array) SetAttr(_ *python.Thread, name string, _ python.Value) error {
	return python.Refusef("an array's '%s' cannot be set; make a new array with reshape or astype", name)
}

// ordered gives a new array the memory order that the argument "order" asks for. "K" and "A" follow a model.
func (c *call) ordered(fresh, model *array, otherwise string) *array {
	switch c.choice("order", otherwise, "C", "F", "A", "K") {
	case "C":
		fresh.cell.reordered = false
	case "F":
		fresh.cell.reordered = hasOrder(fresh.shape)
	default:
		fresh.cell.reordered = hasOrder(fresh.shape) && !model.isRowMajor()
	}
	return fresh
}

func astype(c *call) python.Value {
	a, to := c.held("a"), c.toDType(c.need("dtype"))
	if rule := c.casting("unsafe"); !canCast(a.dtype, to, rule) {
		fail(python.TypeError, "Cannot cast array data from dtype('%v') to dtype('%v') according to the rule '%s'", a.dtype, to, rule)
	}
	if !c.flagOr("copy", true) && to == a.dtype {
		return a
	}
	converted := c.ordered(c.newArray(a.expression().AsType(to)), a, "K")
	converted.scalar = a.scalar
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
	return c.item(a)
}

// A flat is an array's attribute of that name: its elements in row-major order.
type flat struct{ of *array }

var flatType = class("flatiter")

func (*flat) Type() *python.Type { return flatType }

func (f *flat) Len(*python.Thread) (int, error) { return f.of.size(), nil }

func (f *flat) vector(c *call) *array { return c.copyOf(c.reshape(f.of, []int{-1})) }

func (f *flat) Iter(th *python.Thread) (python.Iterator, error) {
	return operate(f.of.session, func(c *call) python.Iterator { return must(f.vector(c).Iter(th)) })
}

func (f *flat) GetItem(_ *python.Thread, key python.Value) (python.Value, error) {
	return operate(f.of.session, func(c *call) python.Value { return c.getItem(f.vector(c), key) })
}

func (f *flat) SetItem(_ *python.Thread, key, v python.Value) error {
	_, err := operate(f.of.session, func(c *call) *array {
		changed := c.setItem(f.vector(c), key, v)
		c.store(f.of, changed.expression().Reshape(f.of.shape...))
		return f.of
	})
	return err
}
