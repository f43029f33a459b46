package graph

import "errors"

var errZeroArray = errors.New("the zero Array holds no expression")

// Ref is a node or the error that kept it from being built. Package expr defines
// its Array as a Ref, so that the planner can open one and users cannot.
type Ref struct {
	node *Node
	err  error
}

// RefOf wraps a node or an error.
func RefOf(n *Node, err error) Ref { return Ref{n, err} }

// Open is what RefOf wrapped. The zero Ref gives an error.
func Open(r Ref) (*Node, error) {
	if r.node == nil && r.err == nil {
		return nil, errZeroArray
	}
	return r.node, r.err
}
