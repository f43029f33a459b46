package graph

import (
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// OnRank is x, stored on one rank of a mesh.
func OnRank(x *Node, site *messages.Site) *Node {
	has := x.Site
	if x.Kept != nil {
		has = x.Kept.Site
	}
	if has != nil && has.GetRank() == site.GetRank() && has.GetRanks() == site.GetRanks() {
		return x
	}
	if x.Site == nil && x.Op.GetCall() != nil && x.Tile == nil && x.Cuts == nil {
		// A function writes its tiles itself, with no copy.
		placed := *x
		placed.Stored, placed.Site = true, site
		return &placed
	}
	n := Hinted(x.Name, x, Hints{Stored: true, Site: site, Align: x.Align})
	n.Place = x.Place
	return n
}

// RankOf is a site without its collective, or nil for none.
func RankOf(site *messages.Site) *messages.Site {
	if site.GetCollective() == "" {
		return site
	}
	return &messages.Site{Rank: site.GetRank(), Ranks: site.GetRanks()}
}

// SumAt is one rank's side of a collective that adds pieces of one shape, from first to last.
func SumAt(site *messages.Site, pieces []*Node) *Node {
	n := &Node{DType: pieces[0].DType, Shape: pieces[0].Shape, Args: pieces}
	var code []*messages.Instruction
	for i := range int32(len(pieces)) {
		n.Reads = append(n.Reads, Same(n.Rank()))
		code = append(code, &messages.Instruction{Op: "arg", Dtype: messages.DType(n.DType), Args: []int32{i}})
		if last := int32(len(code) - 1); i > 0 {
			code = append(code, &messages.Instruction{Op: "add", Dtype: messages.DType(n.DType), Args: []int32{last - 1, last}})
		}
	}
	n.Op = MapOp(code)
	return collective(n, site)
}

// JoinAt is one rank's side of a collective that lays pieces, none of them empty, end to end along an axis.
func JoinAt(site *messages.Site, pieces []*Node, axis int) *Node {
	if len(pieces) == 1 {
		return SumAt(site, pieces)
	}
	shape, parts := slices.Clone(pieces[0].Shape), make([]Part, len(pieces))
	shape[axis] = 0
	for i, piece := range pieces {
		parts[i] = Part{Node: piece, At: make([]int, len(shape))}
		parts[i].At[axis] = shape[axis]
		shape[axis] += piece.Shape[axis]
	}
	return collective(Assemble("", shape, parts...), site)
}

func collective(n *Node, site *messages.Site) *Node {
	n.Name, n.Stored, n.Site = site.GetCollective(), true, site
	return finish(n)
}
