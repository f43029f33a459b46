package stage

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Output is an array that a stage stores.
type Output struct {
	Stage *Stage
	Step  *Step
	// Axes has the step's axis for each axis of the domain.
	Axes []int
	// Origin, if set, is where this array begins in the one that its readers index.
	Origin []int
	// State marks a reduction's unfinished state.
	State bool
	// Combined, if set, is the array that readers get: this one's partial results, combined.
	Combined *Output

	words int
}

// Final is the output that holds o's finished values.
func (o *Output) Final() *Output {
	for o.Combined != nil {
		o = o.Combined
	}
	return o
}

// TileShape is the shape of o's finished tiles, if its stage has the given tile.
func (o *Output) TileShape(tile []int) []int {
	shape := slices.Clone(o.Step.Node.Shape)
	for i, axis := range o.Axes {
		shape[axis] = min(shape[axis], tile[i])
	}
	return shape
}

// IsSplit reports whether, with a given tile, each task has only a partial result.
func (o *Output) IsSplit(tile []int) bool {
	for i, axis := range o.Axes {
		if o.Stage.Count(i, tile) > 1 && slices.Contains(o.Step.Node.Reduced, axis) {
			return true
		}
	}
	return false
}

// Words is the number of words in the state of a reduction, for each element.
func (o *Output) Words() int {
	if o.words == 0 {
		var err error
		o.words, err = tiles.StateWords(o.Step.Node.Op.GetReduce())
		graph.Check(err)
	}
	return o.words
}

// TileBytes is the size of what one task stores.
func (o *Output) TileBytes(tile []int) float64 {
	n := o.Step.Node
	switch {
	case n.Op.GetFileWrite() != nil:
		return 0
	case n.Op.GetReduce() != nil && o.IsSplit(tile):
		return Volume(o.Step.Reach, tile, n.Shape) * float64(8*o.Words())
	}
	return o.Step.Bytes(tile)
}
