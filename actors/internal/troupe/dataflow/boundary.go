package dataflow

import "github.com/asynkron/protoactor-go/actor"

// A site is where a boundary actor stands: at one module of a sharding plan, on one rank.
type site struct {
	module string
	rank   int32
}

// forCollective is a message for one of a boundary's collectives.
type forCollective struct {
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
	if m, ok := ctx.Message().(forCollective); ok {
		m.collective.handle(ctx, m.message)
	}
}

// HandleFailure supervises the tiles, as a node does.
func (b *boundary) HandleFailure(system *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	restarts *actor.RestartStatistics, reason, message any,
) {
	b.first.HandleFailure(system, supervisor, child, restarts, reason, message)
}

func (n *node) site() site { return site{n.Site.Module, n.Site.Rank} }

// joinBoundary gives a collective to its boundary's actor, which the first one spawns.
func (a *attempt) joinBoundary(n *node) {
	if b := a.boundaries[n.site()]; b != nil {
		n.pid = b.first.pid
	} else {
		if a.boundaries == nil {
			a.boundaries = map[site]*boundary{}
		}
		b = &boundary{first: n}
		a.boundaries[n.site()], n.pid = b, a.worker.Actors.Spawn(b)
	}
	n.tell(&actor.Started{})
}
