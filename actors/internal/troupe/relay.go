package troupe

import (
	"slices"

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
func (s *share) relays(node int) bool {
	n, members := &s.Plan.nodes[node], len(s.members)
	large := func(o planOutput) bool { return o.typicalBytes > relayBytes }
	everywhere := func(consumer int) bool { return s.Plan.nodes[consumer].tasks >= members }
	return n.tasks*2*relayBranches <= members && n.Site == nil &&
		!slices.ContainsFunc(n.outputs, large) && slices.ContainsFunc(n.consumers, everywhere)
}

// route says whom to ask for a peer's tile, and for how much of it.
func (s *share) route(owner *messages.Member, t tiles.Tile) (*messages.Member, part) {
	if !s.relays(t.Node) {
		return owner, s.partRead(t)
	}
	root, _ := findMember(s.members, owner.Id)
	self, _ := findMember(s.members, s.session.self.Id)
	place := (self - root + len(s.members)) % len(s.members)
	return s.members[(root+(place-1)/relayBranches)%len(s.members)], nil
}
