package graph

import "slices"

// Sorted lists the roots and every node below them once, arguments first.
func Sorted(roots ...*Node) []*Node {
	type frame struct {
		node *Node
		next int
	}
	var order []*Node
	var stack []frame
	seen := map[*Node]bool{}
	visit := func(n *Node) {
		if !seen[n] {
			seen[n] = true
			stack = append(stack, frame{node: n})
		}
	}
	for _, root := range roots {
		for visit(root); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.next == len(top.node.Args) {
				order, stack = append(order, top.node), stack[:len(stack)-1]
				continue
			}
			top.next++
			visit(top.node.Args[top.next-1])
		}
	}
	return order
}

// Rewrite rebuilds a graph from the bottom up. The rule gets each node as it was and
// with its arguments already rewritten, and returns the node that takes its place.
func Rewrite(roots []*Node, rule func(old, rebuilt *Node) *Node) []*Node {
	changed := map[*Node]*Node{}
	replace := func(nodes []*Node) []*Node {
		if !slices.ContainsFunc(nodes, func(n *Node) bool { return changed[n] != nil }) {
			return nodes
		}
		nodes = slices.Clone(nodes)
		for i, n := range nodes {
			if to := changed[n]; to != nil {
				nodes[i] = to
			}
		}
		return nodes
	}
	for _, old := range Sorted(roots...) {
		if n := rule(old, old.WithArgs(replace(old.Args))); n != old {
			Stamp(n, old.Place)
			changed[old] = n
		}
	}
	return replace(roots)
}
