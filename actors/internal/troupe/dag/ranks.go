package dag

import "github.com/troupe-array/troupe/messages"

// IsCollective reports whether the node is one rank's side of a collective.
func (n *Node) IsCollective() bool { return n.Site.GetCollective() != "" }

// Ranked reports whether any of the graph's nodes is on a rank.
func (g *Graph) Ranked() bool {
	for i := range g.Nodes {
		if g.Nodes[i].Site != nil {
			return true
		}
	}
	return false
}

// collectives names each of a program's collectives once, though it has a node on several ranks.
func collectives(program *messages.Program) (names []string) {
	type collective struct {
		name   string
		serial int32
	}
	// A program may hold several passes, whose serials repeat.
	type side struct {
		collective
		rank int32
	}
	counted, seen := map[collective]int{}, map[side]int{}
	for _, n := range program.Nodes {
		if c := (collective{n.Site.GetCollective(), n.Site.GetSerial()}); c.name != "" {
			own := side{c, n.Site.Rank}
			if seen[own]++; seen[own] > counted[c] {
				counted[c]++
				names = append(names, c.name)
			}
		}
	}
	return names
}
