package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// Iter implements [python.Iterable].
func (a *array) Iter(*python.Thread) (python.Iterator, error) {
	switch {
	case a.scalar:
		return nil, python.Errorf(python.TypeError, "'%s' object is not iterable", a.Type().Name)
	case len(a.shape) == 0:
		return nil, python.Errorf(python.TypeError, "iteration over a 0-d array")
	}
	return (&walker{array: a, length: a.shape[0]}).step, nil
}

// A walker yields the rows of an array, or all its elements, each as it is when its turn comes.
// It evaluates a large lazy array's elements a page at a time.
type walker struct {
	*array
	flat           bool
	next, length   int
	page           *tiles.Dense
	start, version int // of the page, and of the array when it was read
}

const (
	pageLength = 1 << 16
	// Up to fewUnpacked elements are often given to variables, and stay lazy.
	fewUnpacked = 8
)

func (w *walker) step() (_ python.Value, err error) {
	s, i := w.session, w.next
	if i >= w.length {
		return nil, nil
	}
	w.next++
	if !w.flat && (len(w.shape) > 1 || w.length <= fewUnpacked) {
		return w.Part([]python.Subscript{{Value: python.Int(i)}})
	}
	defer s.leave(&err)
	s.space.Enter()
	if i == 0 {
		s.space.Load(w.nd)
	}
	if w.page == nil || i >= w.start+pageLength || w.version != w.nd.Version() {
		if bits, ok := w.nd.Get(w.flatPlace(i)); ok {
			return s.scalarWith(w.dtype, bits), nil
		}
		w.page = s.space.Gather(w.expression().Ravel().Index(expr.Range(i, i+pageLength)))[0]
		w.start, w.version = i, w.nd.Version()
	}
	return s.scalarOf(w.dtype, numberAt(w.page, i-w.start)), nil
}

// flatPlace is where element i is, in row-major order.
func (a *array) flatPlace(i int) (place int) {
	for axis := len(a.shape) - 1; axis > 0; axis-- {
		place, _ = a.nd.Move(place, axis, i%a.shape[axis])
		i /= a.shape[axis]
	}
	if len(a.shape) > 0 {
		place, _ = a.nd.Move(place, 0, i)
	}
	return place
}

// A flat is an array's attribute of that name: its elements in row-major order.
type flat struct{ of *array }

var flatType = class("flatiter")

func (*flat) Type() *python.Type { return flatType }

func (f *flat) Len(*python.Thread) (int, error) { return f.of.size(), nil }

func (f *flat) Iter(*python.Thread) (python.Iterator, error) {
	return (&walker{array: f.of, flat: true, length: f.of.size()}).step, nil
}

// index is the key for the array, if that for its elements is one that is in range.
func (f *flat) index(key python.Value) (index python.Tuple, ok bool) {
	i, ok := plainInt(key)
	if i < 0 {
		i += f.of.size()
	}
	if !ok || i < 0 || i >= f.of.size() {
		return nil, false
	}
	index = make(python.Tuple, len(f.of.shape))
	for axis := len(index) - 1; axis >= 0; axis-- {
		index[axis], i = python.Int(i%f.of.shape[axis]), i/f.of.shape[axis]
	}
	return index, true
}

func (f *flat) GetItem(_ *python.Thread, key python.Value) (python.Value, error) {
	return operate(f.of.session, func(c *call) python.Value {
		if index, ok := f.index(key); ok {
			return c.getItem(f.of, index)
		}
		part := c.getItem(c.reshape(f.of, []int{-1}), key)
		if part.scalar {
			return part
		}
		return c.copyOf(part)
	})
}

func (f *flat) SetItem(_ *python.Thread, key, v python.Value) error {
	_, err := operate(f.of.session, func(c *call) *array {
		if index, ok := f.index(key); ok {
			return c.setItem(f.of, index, v)
		}
		f.of.checkWritable()
		vector := c.setItem(c.reshape(f.of, []int{-1}), key, v)
		if !vector.nd.SharesBuffer(f.of.nd) {
			c.assign(f.of, c.reshape(vector, f.of.shape))
		}
		return f.of
	})
	return err
}
