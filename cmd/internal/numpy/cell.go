package numpy

import (
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A cell stands for the memory that an array and its views share.
type cell struct {
	serial int // orders cells alike in every run
	size   int
	// At least one of value and memory is set. If both are, they agree.
	value  expr.Array
	memory *tiles.Dense
	// annotation is that of an array which has been gathered.
	annotation *expr.Annotation
	// version changes whenever value does, so that views know to look again.
	version int
	// touches counts the reads and writes of small parts since the last large write.
	touches int
	// reordered means that NumPy's copy of the array may not be row-major.
	reordered bool
	doubt     *doubt
}

// A doubt joins cells that may or may not share memory in NumPy, as a reshape of a reordered
// array does with it. That is harmless until one is written, and then another is used.
type doubt struct {
	writer *cell
	place  string
}

func (c *cell) expression() expr.Array {
	c.checkSure()
	if c.value == (expr.Array{}) {
		if c.value = expr.FromDense(c.memory); c.annotation != nil {
			c.value = c.value.WithAnnotation(c.annotation)
		}
	}
	return c.value
}

// gathered is the cell's memory, or nil if it has none.
func (c *cell) gathered() *tiles.Dense {
	c.checkSure()
	return c.memory
}

// replace swaps the cell's expression for one of the same value.
func (c *cell) replace(value expr.Array) {
	c.value = value
	c.version++
}

// write changes the cell to a new expression, or, given the zero Array, notes that its memory has changed.
func (c *cell) write(value expr.Array) {
	if c.replace(value); value != (expr.Array{}) {
		c.memory = nil
	}
	if c.doubt != nil {
		c.doubt.writer = c
	}
}

func (c *cell) checkSure() {
	if d := c.doubt; d != nil && d.writer != nil && d.writer != c {
		refuse("an array that may share memory with this one has changed; whether they share depends "+
			"on NumPy's memory order, so add .copy() at %s, or reshape a .copy()", d.place)
	}
}

// mayShare notes that another cell may be c's memory in NumPy.
func (c *cell) mayShare(other *cell, place string) {
	if c.doubt == nil || c.doubt.writer != nil {
		c.doubt = &doubt{place: place}
	}
	other.doubt = c.doubt
}
