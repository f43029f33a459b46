package expr

import (
	"errors"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Array is a lazy array, or the error that kept it from being built.
// It is a small value: pass it by copy.
type Array graph.Ref

// ErrNotShapeable means that an array's shape and dtype depend on data that has not been evaluated.
var ErrNotShapeable = errors.New("the array's shape depends on its data; have the runtime resolve it first")

// Err is the first error in building a.
func (a Array) Err() error {
	_, err := a.open()
	return err
}

// Shape is a's length along each axis.
func (a Array) Shape() ([]int, error) {
	x, err := a.shaped()
	if err != nil {
		return nil, err
	}
	return slices.Clone(x.Shape), nil
}

// Size is the number of a's elements.
func (a Array) Size() (int, error) {
	x, err := a.shaped()
	if err != nil {
		return 0, err
	}
	return x.Size(), nil
}

// DType is the type of a's elements.
func (a Array) DType() (tiles.DType, error) {
	x, err := a.shaped()
	if err != nil {
		return 0, err
	}
	return x.DType, nil
}

// Depth is the length of the longest chain of operations that a still waits for.
func (a Array) Depth() int {
	if x, err := a.open(); err == nil {
		return x.Depth
	}
	return 0
}

// WithPlace is for interpreters, whose users should see places in their own code and not in Go.
// It gives a place, such as "job.py:3:7", to a's error, or to those of its operations that no
// earlier call has placed. It changes those, so they must not be in use by another goroutine.
//
// Seam: for interpreters.
func (a Array) WithPlace(place string) Array {
	x, err := a.open()
	var placed *tiles.PlacedError
	switch {
	case errors.As(err, &placed):
		return failed(place, placed.Err)
	case err != nil || place == "":
		return a
	}
	unplaced := map[*node]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		if n.Place != nil && n.Place.Text == "" && !unplaced[n] {
			unplaced[n] = true
			for _, arg := range n.Args {
				visit(arg)
			}
		}
	}
	visit(x)
	for n := range unplaced {
		n.Place.Text = place
	}
	return a
}

func (a Array) open() (*node, error) { return graph.Open(graph.Ref(a)) }

func (a Array) shaped() (*node, error) {
	x, err := a.open()
	if err == nil && x.Unshaped {
		return nil, ErrNotShapeable
	}
	return x, err
}
