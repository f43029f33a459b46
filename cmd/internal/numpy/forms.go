package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

// run is the row's body, or its form for strings.
func (r *row) run(c *call) python.Value {
	if form, ok := textForms[r.name()]; ok {
		if result := c.onCodes(form); result != nil {
			return result
		}
	}
	return r.body(c)
}

// with runs the row's body with other values for some arguments.
func (c *call) with(changes python.Members) python.Value {
	given := c.args
	defer func() { c.args = given }()
	c.args = slices.Clone(given)
	for i, name := range c.params {
		if v := changes[name]; v != nil {
			c.args[i] = v
		}
	}
	return c.row.body(c)
}

// hasLeaf reports whether v, or a leaf of it if it is nested lists, is of some kind.
func hasLeaf(v python.Value, kind func(python.Value) bool) bool {
	found := findLeaf(v, kind, maxRank)
	return found != nil && kind(found)
}

// findLeaf is the first leaf of a kind, or nil. It gives up at the first item that lies too deep, since a list may hold itself.
func findLeaf(v python.Value, kind func(python.Value) bool, depth int) python.Value {
	if v == nil || depth < 0 || kind(v) {
		return v
	}
	items, _ := v.(python.Tuple)
	if list, ok := v.(*python.List); ok {
		items = list.Items
	}
	for _, item := range items {
		if found := findLeaf(item, kind, depth-1); found != nil {
			return found
		}
	}
	return nil
}
