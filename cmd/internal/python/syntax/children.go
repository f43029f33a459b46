package syntax

import "slices"

// Children returns the nodes directly below n, which include the targets of assignments.
func Children(n Node) []Node {
	return slices.DeleteFunc(slices.Concat(exprChildren(n), stmtChildren(n)), func(n Node) bool { return n == nil })
}

func exprChildren(n Node) (list []Node) {
	switch n := n.(type) {
	case *FString:
		return n.Parts
	case *Field:
		if n.Spec != nil {
			return []Node{n.X, n.Spec}
		}
		return []Node{n.X}
	case *Display:
		return n.Items
	case *Pair:
		return []Node{n.Key, n.Value}
	case *Comprehension:
		for _, c := range n.Clauses {
			list = append(append(list, c.Iterable, c.Target), c.Tests...)
		}
		return append(list, n.Item)
	case *Starred:
		return []Node{n.X}
	case *Unary:
		return []Node{n.X}
	case *Binary:
		return []Node{n.X, n.Y}
	case *Compare:
		list = []Node{n.First}
		for _, link := range n.Links {
			list = append(list, link.Y)
		}
	case *Conditional:
		return []Node{n.Test, n.Then, n.Else}
	case *Walrus:
		return []Node{n.X, n.Target}
	case *Yield:
		return []Node{n.X}
	case *Attribute:
		return []Node{n.X}
	case *Subscript:
		return []Node{n.X, n.Key}
	case *Slice:
		return n.Parts[:]
	case *Call:
		return append([]Node{n.Func}, n.Args...)
	case *Named:
		return []Node{n.X}
	case *Function:
		for _, param := range n.Params {
			list = append(list, param.Default)
		}
		return append(list, n.Body...)
	case *Class:
		return append([]Node{n.Base}, n.Body...)
	}
	return list
}

func stmtChildren(n Node) (list []Node) {
	switch n := n.(type) {
	case *Assign:
		return append([]Node{n.X}, n.Targets...)
	case *Augmented:
		return []Node{n.Target, n.X}
	case *Return:
		return []Node{n.X}
	case *Raise:
		return []Node{n.X, n.Cause}
	case *Assert:
		return []Node{n.Test, n.Message}
	case *Delete:
		return []Node{n.Target}
	case *Import:
		if n.Target != nil {
			return []Node{n.Target}
		}
	case *If:
		return slices.Concat([]Node{n.Test}, n.Body, n.Else)
	case *While:
		return stmtChildren((*If)(n))
	case *For:
		return slices.Concat([]Node{n.Iterable, n.Target}, n.Body, n.Else)
	case *With:
		return append([]Node{n.X, n.Target}, n.Body...)
	case *Try:
		for _, h := range n.Handlers {
			if list = append(list, h.Class); h.Target != nil {
				list = append(list, h.Target)
			}
			list = append(list, h.Body...)
		}
		return slices.Concat(n.Body, list, n.Else, n.Finally)
	}
	return nil
}
