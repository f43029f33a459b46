package bridge

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
)

// A client is the buffers that one Python process holds, in the order of their handles.
type client struct {
	handles []int
	// memories has an array for each, as the interpreter would hold it in a variable.
	memories python.Tuple
	// hinted has the views that are computed in a way of their own.
	hinted map[int][]*ndarray.Array
	// lastForeseen is the handle of the latest foreseen call, and failed has the errors of those that have no result.
	lastForeseen int
	failed       map[int]error
}

func (c *client) add(handle int, memory python.Value) {
	i, _ := slices.BinarySearch(c.handles, handle)
	c.handles, c.memories = slices.Insert(c.handles, i, handle), slices.Insert(c.memories, i, memory)
}

func (c *client) fail(handle int, err error) {
	if c.failed == nil {
		c.failed = map[int]error{}
	}
	c.failed[handle] = err
}

func (c *client) find(handle int) python.Value {
	ndarray.Check(c.failed[handle])
	i, ok := slices.BinarySearch(c.handles, handle)
	if !ok {
		ndarray.Check(fmt.Errorf("the engine has no array %d", handle))
	}
	return c.memories[i]
}

func (c *client) release(handle int) {
	delete(c.failed, handle)
	if i, ok := slices.BinarySearch(c.handles, handle); ok {
		c.handles, c.memories = slices.Delete(c.handles, i, i+1), slices.Delete(c.memories, i, i+1)
		delete(c.hinted, handle)
	}
}

// remember keeps a view that a hint has changed.
func (c *client) remember(handle int, a *ndarray.Array) {
	if c.hinted == nil {
		c.hinted = map[int][]*ndarray.Array{}
	}
	others := slices.DeleteFunc(c.hinted[handle], func(old *ndarray.Array) bool { return !old.IsHinted() || old.IsSame(a) })
	c.hinted[handle] = append(others, a)
}

// recall is the remembered view that equals a, or else a.
func (c *client) recall(handle int, a *ndarray.Array) *ndarray.Array {
	for _, old := range c.hinted[handle] {
		if old.IsSame(a) && old.Writable() == a.Writable() {
			return old.Hold()
		}
	}
	return a
}

// holdings shows the session what the calling client holds, since arrays that have names may be worth keeping.
type holdings struct{ *Server }

func (holdings) Type() *python.Type { return python.ObjectType }

func (h holdings) Held() python.Value {
	if h.current == nil {
		return python.Tuple{}
	}
	return h.current.memories
}
