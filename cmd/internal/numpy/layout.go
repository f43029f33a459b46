package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles/resident"
)

// The functions that show or choose how an array lies in memory.
func init() {
	arrayType.New = filled("ndarray(shape, dtype?, *, order?)", func(*call) python.Value { return python.Int(0) }).builtin()
	arrayMethods.add(
		fn("view(a, /, dtype?)", func(c *call) python.Value {
			a := c.held("a")
			view := c.wrap(c.ndarray(a).nd.Reinterpreted(c.dtypeOr(a.dtype)))
			if a.scalar {
				return view.asScalar()
			}
			return view
		}).differs("With another dtype, the array must fit in memory, and the dtype cannot be `bool`."),
		fn("setflags(a, /, write)", func(c *call) python.Value {
			c.target("a").setWritable(c.flag("write"))
			return nil
		}),
	)
	numpy.add(
		fn("shares_memory(a, b, /)", func(c *call) python.Value { return c.compareMemory((*ndarray.Array).Overlaps) }),
		fn("may_share_memory(a, b, /)", func(c *call) python.Value { return c.compareMemory((*ndarray.Array).Spans) }),
	)
	strideTricks.add(fn("as_strided(x, shape?, strides?, subok?, writeable?)", asStrided).
		differs("The strides are whole elements, and may not reach outside the array's memory."))
}

func (c *call) compareMemory(test func(a, b *ndarray.Array) bool) python.Value {
	a, b := c.held("a"), c.held("b")
	return python.Bool(!a.scalar && !b.scalar && test(a.nd, b.nd))
}

func asStrided(c *call) python.Value {
	c.flag("subok")
	a := c.ndarray(c.held("x"))
	shape, strides := a.shape, a.nd.Strides()
	if c.has("shape") {
		shape = c.ints("shape")
	}
	if c.has("strides") {
		strides = mapped(c.ints("strides"), func(bytes int) int {
			if bytes%a.dtype.Size() != 0 {
				refuse("as_strided() takes strides that are multiples of the item size, %d, and %d is not", a.dtype.Size(), bytes)
			}
			return bytes / a.dtype.Size()
		})
	} else if a.nd.IsPacked(nil) {
		strides = resident.RowMajor(make([]int, len(shape)), shape)
	}
	if len(strides) != len(shape) {
		fail(python.ValueError, "mismatch in length of strides and shape")
	}
	view := c.wrap(a.nd.Strided(shape, strides))
	if !c.flagOr("writeable", true) {
		view.setWritable(false)
	}
	return view
}

func (a *array) strides() python.Tuple {
	if a.scalar {
		return python.Tuple{}
	}
	return intTuple(mapped(a.nd.Strides(), func(stride int) int { return stride * a.dtype.Size() }))
}

func (a *array) setWritable(writable bool) {
	if !writable {
		a.become(a.nd.ReadOnly())
	} else if !a.writable() {
		refuse("troupe cannot make a read-only array writable; take a .copy()")
	}
}

// SetAttr implements [python.HasSetAttr].
func (a *array) SetAttr(_ *python.Thread, name string, v python.Value) error {
	_, err := operate(a.session, func(c *call) *array {
		switch {
		case a.scalar:
			fail(python.AttributeError, "attribute '%s' of '%s' objects is not writable", name, a.Type().Name)
		case name == "shape":
			view := a.nd.Reshaped(c.fitted(a, c.indices(v)))
			if view == nil {
				fail(python.AttributeError, "Incompatible shape for in-place modification. Use `.reshape()` to make a copy with the desired shape.")
			}
			a.become(view)
		case name == "imag" && !a.dtype.IsComplex():
			fail(python.TypeError, "array does not have imaginary part to set")
		case name == "real" || name == "imag":
			c.assign(attributes[name](c, a).(*array), v)
		case name == "flat":
			c.store(a, c.assigned(v, a.dtype).Resize(a.shape...).AsType(a.dtype))
		default:
			refuse("an array's '%s' cannot be set; make a new array with view, as_strided or astype", name)
		}
		return a
	})
	return err
}

// orderFor is the order that the argument "order" asks of a new array of some rank. "K" and "A" follow a model.
func (c *call) orderFor(model *array, rank int, otherwise string) ndarray.Order {
	choice := c.choice("order", otherwise, "C", "F", "A", "K")
	switch follows := model.nd != nil && len(model.shape) == rank; {
	case choice == "F", choice == "A" && follows && model.isFortran():
		return ndarray.ColumnMajor(rank)
	case choice == "K" && follows:
		return model.nd.Order()
	}
	return nil
}

func (a *array) isFortran() bool {
	return a.nd != nil && !a.nd.IsPacked(nil) && a.nd.IsPacked(ndarray.ColumnMajor(len(a.shape)))
}

// flags is an array's attribute of that name.
type flags struct{ of *array }

var flagsType = class("flagsobj")

var flagNames = []string{"c_contiguous", "contiguous", "f_contiguous", "writeable"}

func (*flags) Type() *python.Type { return flagsType }

func (*flags) AttrNames() []string { return flagNames }

func (f *flags) Attr(_ *python.Thread, name string) (python.Value, error) {
	a := f.of
	switch name {
	case "c_contiguous", "contiguous":
		return python.Bool(a.scalar || a.nd.IsPacked(nil)), nil
	case "f_contiguous":
		return python.Bool(a.scalar || a.nd.IsPacked(ndarray.ColumnMajor(len(a.shape)))), nil
	case "writeable":
		return python.Bool(a.writable()), nil
	}
	return nil, python.Refusef("troupe's arrays have only the flags %s", strings.Join(flagNames, ", "))
}

func (f *flags) GetItem(th *python.Thread, key python.Value) (python.Value, error) {
	name, err := th.Text(key)
	if err != nil {
		return nil, err
	}
	if short := slices.Index([]string{"C", "", "F", "W"}, name); short >= 0 {
		name = flagNames[short]
	}
	return f.Attr(th, strings.ToLower(name))
}

func (f *flags) SetAttr(th *python.Thread, name string, v python.Value) error {
	_, err := operate(f.of.session, func(*call) *array {
		if name != "writeable" || f.of.scalar {
			fail(python.AttributeError, "attribute '%s' of 'numpy.flagsobj' objects is not writable", name)
		}
		f.of.setWritable(must(th.Truth(v)))
		return f.of
	})
	return err
}
