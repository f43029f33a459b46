package numpy

import (
	"bytes"
	"runtime"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/numpy/strided"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// A script that works on an array element by element gets it in its own memory, outside the engine's budget.
const (
	// maxGathered is the most bytes of one such array, and maxResident of all but the small ones.
	maxGathered = 16 << 20
	maxResident = 2 * maxGathered
	smallBytes  = 256 << 10
	// maxSmall is the most elements of an array that costs nothing to speak of to copy or hold.
	maxSmall = 1024
	// maxTiny is the most elements that the planner computes by itself, with no job, from known ones.
	maxTiny = 64
	// patience is how many small parts of a cell are read or written lazily before it is gathered.
	patience = 8
)

// poke writes values to a part of a gathered cell.
func (c *call) poke(to *cell, part strided.Layout, values *tiles.Dense) {
	part.Write(to.gathered(), values)
	to.write(expr.Array{})
}

func (c *cell) isSmallPart(size int) bool { return size == 1 || size <= c.size/16 }

// piecemeal notes a use of some elements of a cell, and reports whether to do it in the cell's memory.
// A loop over elements or rows would otherwise make a graph, or a job, of the whole array at each step.
func (c *call) piecemeal(of *cell, size int) bool {
	if !of.isSmallPart(size) {
		return false
	}
	if of.touches++; of.touches > patience && of.memory == nil {
		c.load(of)
	}
	return of.touches > patience && of.memory != nil
}

// remember gives a cell its value in memory, from which later expressions start.
func (c *cell) remember(d *tiles.Dense) {
	if c.memory, c.annotation = d, c.value.Annotation(); c.value.Depth() > 0 || c.size == 1 {
		c.replace(expr.Array{})
	}
}

func (c *cell) fitsInMemory() bool {
	dtype, _ := c.value.DType()
	return c.size*dtype.Size() <= maxGathered
}

// load gathers cells that are small enough.
func (c *call) load(cells ...*cell) {
	cells = slices.DeleteFunc(inOrder(cells), func(c *cell) bool { return c.gathered() != nil || !c.fitsInMemory() })
	if len(cells) == 0 {
		return
	}
	for i, d := range c.gather(valuesOf(cells)...) {
		if len(d.Bytes()) > smallBytes {
			c.makeRoom(len(d.Bytes()))
			c.resident = append(c.resident, cells[i])
		}
		cells[i].remember(d)
	}
}

// makeRoom moves the oldest gathered cells to disk, until so many more bytes fit.
func (c *call) makeRoom(size int) {
	c.resident = slices.DeleteFunc(c.resident, func(c *cell) bool { return c.memory == nil })
	for _, held := range c.resident {
		size += len(held.memory.Bytes())
	}
	for size > maxResident {
		oldest := c.resident[0]
		oldest.replace(onDisk(oldest.memory).WithAnnotation(oldest.annotation))
		size -= len(oldest.memory.Bytes())
		// It must be wanted for a while before it returns, or a loop over too many would do nothing but swap them.
		oldest.memory, oldest.touches = nil, -oldest.size/maxSmall
		c.resident = slices.Delete(c.resident, 0, 1)
		runtime.GC() // or the garbage would grow to several arrays
	}
}

// onDisk is d's values in a nameless temporary file.
func onDisk(d *tiles.Dense) expr.Array {
	const name = "gathered.npy"
	file := bytes.NewBuffer(make([]byte, 0, len(d.Bytes())+bytes.MinRead))
	target := must(format.Encode(file, name, d.DType(), d.Shape(), format.SaveOptions{}))
	defer target.Abort()
	check(target.WriteRegion(tiles.Whole(d.Shape()...), d))
	check(target.Commit())
	return expr.FromSource(must(format.Decode(file, name, format.Options{})))
}
