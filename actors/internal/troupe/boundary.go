package troupe

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/messages"
)

// A post is where a boundary actor stands: at one module of a sharding plan, on one rank.
type post struct {
	module string
	rank   int32
}

// crossing is a message for one of a boundary's collectives.
type crossing struct {
	collective *node
	message    any
}

// boundary is the actor that runs one rank's side of the collectives on a module's inputs
// and outputs, and supervises their tiles. It demands every rank's piece, which comes by
// reference or in an edge frame, and the kernel adds or joins the pieces in the order of
// the ranks, whichever came first. Like a node, it holds nothing that an attempt on
// another worker could not make again, so a rank survives its worker.
type boundary struct {
	// first is the collective that spawned it, on which its failures are blamed.
	first *node
}

func (b *boundary) Receive(ctx actor.Context) {
	if m, ok := ctx.Message().(crossing); ok {
		m.collective.handle(ctx, m.message)
	}
}

// HandleFailure supervises the tiles, as a node does.
func (b *boundary) HandleFailure(system *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	restarts *actor.RestartStatistics, reason, message any,
) {
	b.first.HandleFailure(system, supervisor, child, restarts, reason, message)
}

func (n *planNode) isCollective() bool { return n.Site.GetCollective() != "" }

func (n *planNode) post() post { return post{n.Site.Module, n.Site.Rank} }

// station gives a collective to its boundary's actor, which the first one spawns.
func (s *share) station(n *node) {
	if b := s.boundaries[n.post()]; b != nil {
		n.pid = b.first.pid
	} else {
		if s.boundaries == nil {
			s.boundaries = map[post]*boundary{}
		}
		b = &boundary{first: n}
		s.boundaries[n.post()], n.pid = b, s.worker.ctx.Spawn(s.worker.props(func() actor.Actor { return b }))
	}
	n.tell(&actor.Started{})
}

// Ranked reports whether any of the plan's nodes is on a rank.
func (p *Plan) Ranked() bool {
	for i := range p.nodes {
		if p.nodes[i].Site != nil {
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
