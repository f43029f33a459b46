// Package expr builds lazy arrays with NumPy's meaning.
package expr

import "github.com/troupe-array/troupe/plans/internal/graph"

// Array is an immutable expression for an array. A runtime evaluates it.
type Array graph.Ref

// Err is the first error in building a, or any array that it was made from.
func (a Array) Err() error {
	_, err := graph.Open(graph.Ref(a))
	return err
}
