package dataflow

import (
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// Small tiles that every worker reads, such as a mean or a model's parameters, spread
// through a tree of the members, so that no owner has to serve them all.
const (
	relayBranches = 4
	relayBytes    = 256 << 10
)

// relays reports whether a node's tiles spread so. Every member comes to the same answer.
func (a *attempt) relays(node int) bool {
	n, members := &a.graph.Nodes[node], len(a.members)
	large := func(o dag.Output) bool { return o.TypicalBytes > relayBytes }
	everywhere := func(consumer int) bool { return a.graph.Nodes[consumer].Tasks >= members }
	return n.Tasks*2*relayBranches <= members && n.Site == nil &&
		!slices.ContainsFunc(n.Outputs, large) && slices.ContainsFunc(n.Consumers, everywhere)
}

// route says whom to ask for a peer's tile, and for how much of it.
func (a *attempt) route(owner *messages.Member, t tiles.Tile) (*messages.Member, dag.Part) {
	if !a.relays(t.Node) {
		return owner, a.partRead(t)
	}
	root, _ := findMember(a.members, owner.Id)
	self, _ := findMember(a.members, a.self)
	place := (self - root + len(a.members)) % len(a.members)
	return a.members[(root+(place-1)/relayBranches)%len(a.members)], nil
}
