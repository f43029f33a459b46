package stdlib

import (
	"github.com/troupe-array/troupe/cmd/internal/python"
)

// A heap keeps a script's list in the order that CPython would, so that ties leave it alike.
type heap struct {
	th *thread
	*python.List
	err error // the first from a comparison
}

func loadHeapq(*thread) python.Members {
	return python.Funcs(
		heapFunc("heappush(heap, item, /)", func(h *heap, a []value) value {
			if h.err = python.CheckLength(len(h.Items) + 1); h.err == nil {
				h.Items = append(h.Items, a[0])
				h.raise(len(h.Items)-1, 0)
			}
			return nil
		}),
		heapFunc("heappop(heap, /)", func(h *heap, _ []value) value {
			n := len(h.Items) - 1
			if n < 0 {
				return h.replace(nil)
			}
			last := h.Items[n]
			if h.Items[n], h.Items = nil, h.Items[:n]; n == 0 {
				return last
			}
			return h.replace(last)
		}),
		heapFunc("heapreplace(heap, item, /)", func(h *heap, a []value) value { return h.replace(a[0]) }),
		heapFunc("heappushpop(heap, item, /)", func(h *heap, a []value) value {
			if len(h.Items) == 0 || !h.less(h.Items[0], a[0]) {
				return a[0]
			}
			return h.replace(a[0])
		}),
		heapFunc("heapify(heap, /)", func(h *heap, _ []value) value {
			for i := len(h.Items)/2 - 1; i >= 0; i-- {
				h.sink(i)
			}
			return nil
		}),
		extremes("nsmallest", false), extremes("nlargest", true),
	)
}

func heapFunc(signature string, body func(h *heap, a []value) value) *python.Builtin {
	return python.QuickFunc(signature, func(th *thread, a []value) (value, error) {
		list, ok := a[0].(*python.List)
		if !ok {
			return nil, python.Errorf(python.TypeError, "heap argument must be a list")
		}
		h := &heap{th: th, List: list}
		result := body(h, a[1:])
		return result, h.err
	})
}

// less is false after an error.
func (h *heap) less(x, y value) (less bool) {
	if size := len(h.Items); h.err == nil {
		if less, h.err = h.th.Compare(python.Lt, x, y); h.err == nil && len(h.Items) != size {
			h.err = python.Errorf(python.RuntimeError, "list changed size during iteration")
		}
	}
	return less && h.err == nil
}

func (h *heap) replace(item value) value {
	if len(h.Items) == 0 {
		h.err = python.Errorf(python.IndexError, "index out of range")
		return nil
	}
	least := h.Items[0]
	h.Items[0] = item
	h.sink(0)
	return least
}

// raise moves an item towards the root, but not above top.
func (h *heap) raise(i, top int) {
	for parent := (i - 1) / 2; i > top && h.err == nil && h.less(h.Items[i], h.Items[parent]); i, parent = parent, (parent-1)/2 {
		h.Items[i], h.Items[parent] = h.Items[parent], h.Items[i]
	}
}

// sink moves an item down to a leaf, and then back up to its place.
func (h *heap) sink(top int) {
	i := top
	for child := 2*i + 1; child < len(h.Items); i, child = child, 2*child+1 {
		if child+1 < len(h.Items) && !h.less(h.Items[child], h.Items[child+1]) {
			child++
		}
		if h.err != nil {
			return
		}
		h.Items[i], h.Items[child] = h.Items[child], h.Items[i]
	}
	h.raise(i, top)
}

// extremes sorts only the items that beat the worst of the best so far.
func extremes(name string, largest bool) *python.Builtin {
	return python.QuickFunc(name+"(n, iterable, key?)", func(th *thread, a []value) (value, error) {
		n, err := th.Index(a[0])
		if n <= 0 || err != nil {
			return python.NewList(nil), err
		}
		var best []value // pairs of a key and an item
		var worst value
		byKey, _ := itemGetter(th, []value{python.Int(0), python.Tuple{}})
		narrow := func() error {
			err := th.Sort(best, byKey, largest)
			if len(best) >= n {
				best, worst = best[:n], best[n-1].(python.Tuple)[0]
			}
			return err
		}
		err = th.Each(a[1], func(item value) error {
			key, err := th.Keyed(a[2], item)
			beats := err == nil
			if beats && worst != nil && largest {
				beats, err = th.Compare(python.Lt, worst, key)
			} else if beats && worst != nil {
				beats, err = th.Compare(python.Lt, key, worst)
			}
			if !beats || err != nil {
				return err
			}
			if best = append(best, python.NewTuple(key, item)); len(best)/2 >= n {
				return narrow()
			}
			return nil
		})
		if err == nil {
			err = narrow()
		}
		for i, pair := range best {
			best[i] = pair.(python.Tuple)[1]
		}
		return python.NewList(best), err
	})
}
