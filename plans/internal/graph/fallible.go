package graph

// fallibleCalls are the named functions that refuse some values of their arguments, as NumPy does.
var fallibleCalls = map[string]bool{
	"require": true, "check_index": true, "solve": true, "cholesky": true, "eig": true, "eigh": true, "svd": true,
}

// TakeUnchecked lists the nodes of x that may refuse their arguments' values, arguments first.
// Each node is listed by one call only, so no other goroutine may be using them.
func TakeUnchecked(x *Node) (fallible []*Node) {
	if !x.Unchecked {
		return nil
	}
	x.Unchecked = false
	for _, arg := range x.Args {
		fallible = append(fallible, TakeUnchecked(arg)...)
	}
	if x.Fallible {
		x.Fallible, fallible = false, append(fallible, x)
	}
	return fallible
}
