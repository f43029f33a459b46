package numpy

import (
	"encoding/base64"

	"github.com/troupe-array/troupe/cmd/internal/foreign"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles/format"
)

// foreignBodies makes arrays of what the Python package keeps under a key. Scripts do not have it.
var foreignBodies = &table{name: "troupe.foreign"}

func init() {
	foreignBodies.add(
		fn("blockwise(key, code, label, dtype, shape, cuts, args, reads)", blockwise),
		fn("source(key, token, name, dtype, shape, chunk)", func(c *call) python.Value {
			array := format.Foreign{
				Name: c.textOr("name", ""), Token: c.textOr("token", ""), DType: c.dtypeOr(0), Shape: c.ints("shape"), Chunk: c.ints("chunk"),
			}
			return c.opened(pythonHost().Source(c.textOr("key", ""), array))
		}),
		fn("store(arrays, targets)", storeForeign),
	)
}

// Foreign is one of the rows that use the Python package's functions, sources and targets.
func (Guest) Foreign(name string) python.Value { return functions(foreignBodies.rows)[name] }

func pythonHost() *foreign.Host {
	h := must(foreign.Inherited())
	if h == nil {
		refuse("this engine was started without a channel for Python functions")
	}
	return h
}

// blockwise takes each read as its axis, the two lengths beyond the block, and its chunk. Without a key it reinterprets bytes.
func blockwise(c *call) python.Value {
	b := expr.Blockwise{Call: pythonHost().Reinterpret(), Label: c.textOr("label", ""), DType: c.dtypeOr(0), Shape: c.ints("shape")}
	if key, code := c.textOr("key", ""), c.textOr("code", ""); key != "" {
		b.Call = pythonHost().Function(key, must(base64.StdEncoding.DecodeString(code)))
	}
	b.Cuts = mapped(c.items(c.need("cuts")), func(cuts python.Value) []int {
		if cuts == python.None {
			return nil
		}
		return c.indices(cuts)
	})
	b.Reads = mapped(c.items(c.need("reads")), func(reads python.Value) []expr.BlockRead {
		return mapped(c.items(reads), func(read python.Value) expr.BlockRead {
			fields := [4]int(c.indices(read))
			return expr.BlockRead{Axis: fields[0], Beyond: [2]int(fields[1:3]), Chunk: fields[3]}
		})
	})
	return c.inOrder(b.Apply(c.arrays("args")...), nil)
}

// storeForeign takes each target as ("body", key, chunk) or as ("zarr", directory, origin).
func storeForeign(c *call) python.Value {
	arrays, given := c.arrays("arrays"), c.items(c.need("targets"))
	targets := make([]*format.Target, len(arrays))
	for i, x := range arrays {
		fields := c.items(given[i])
		dtype, shape, name, numbers := must(x.DType()), must(x.Shape()), must(c.th.Text(fields[1])), c.indices(fields[2])
		if must(c.th.Text(fields[0])) == "zarr" {
			targets[i] = must(format.WithinZarr(name, dtype, numbers, shape))
		} else {
			targets[i] = must(pythonHost().Target(name, format.Foreign{Name: "the target", DType: dtype, Shape: shape, Chunk: numbers}))
		}
	}
	c.anticipate(arrays...)
	check(c.engine.Write(c.context(), targets, arrays))
	return nil
}
