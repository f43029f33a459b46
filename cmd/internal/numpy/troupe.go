package numpy

import (
	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/format"
)

func init() {
	troupe.add(
		fn("eager(*arrays)", eager).differs("Evaluates the arrays now, together, and keeps the results."),
		fn("checkpoint(x)", func(c *call) python.Value { return c.hinted(expr.Array.Checkpoint) }).
			differs("Has every tile of `x` stored once it is computed."),
		fn("retile(x, tile)", func(c *call) python.Value {
			return c.hinted(func(x expr.Array) expr.Array { return x.Retile(c.ints("tile")...) })
		}).differs("The same values in tiles of the given shape."),
		fn("spacing(volume)", func(c *call) python.Value {
			return python.Tuple(mapped(c.geometry("volume").Spacing(), func(f float64) python.Value { return python.Float(f) }))
		}).differs("The distance between a volume's voxels along each axis."),
	)
}

func eager(c *call) python.Value {
	given := c.items(c.need("arrays"))
	var wanted []*ndarray.Array
	for i, v := range given {
		a := c.asArray(v)
		if given[i] = a; a.nd != nil {
			wanted = append(wanted, a.nd)
		}
	}
	if c.space.Eager(wanted...); len(given) == 1 {
		return given[0]
	}
	return python.Tuple(given)
}

// hinted is "x", which from now on is computed as the hint says.
func (c *call) hinted(hint func(expr.Array) expr.Array) *array {
	a := c.held("x")
	if a.nd == nil {
		c.placed(hint(a.expression()))
	} else {
		a.nd.Hint(hint)
	}
	return a
}

// geometry is that of an argument that is a volume, or the path of one.
func (c *call) geometry(name string) *format.Geometry {
	var g *format.Geometry
	if path, err := c.th.Path(c.need(name)); err == nil {
		source := must(format.Open(c.readable(path, ""), format.Options{}))
		defer source.Close()
		g = source.Geometry()
	} else {
		g = c.array(name).Geometry()
	}
	if g == nil {
		fail(python.ValueError, "'%s' has no geometry; give a volume that troupe.load has read from a NIfTI or NRRD file", name)
	}
	return g
}
