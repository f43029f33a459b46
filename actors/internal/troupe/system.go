package troupe

import (
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"
	"github.com/asynkron/protoactor-go/extensions"
	cmap "github.com/orcaman/concurrent-map"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
)

// A System is one machine's actors: a root, and its descendants. The Env schedules their turns.
type System struct {
	env    env.Env
	log    zerolog.Logger
	actors *actor.ActorSystem
	root   *actor.PID
}

// NewSystem assembles Proto.Actor's system by hand. NewActorSystem spends 5 ms and 3 MB on
// a registry of 32,768 shards, and starts a goroutine at the first dead letter.
func NewSystem(e env.Env, log zerolog.Logger) *System {
	actors := &actor.ActorSystem{Config: actor.NewConfig(), Extensions: extensions.NewExtensions()}
	actors.ProcessRegistry = &actor.ProcessRegistryValue{
		ActorSystem: actors,
		Address:     "local",
		LocalPIDs:   &actor.SliceMap{LocalPIDs: []cmap.ConcurrentMap{cmap.New()}},
	}
	actors.Root = actor.NewRootContext(actors, nil)
	actors.Guardians = actor.NewGuardians(actors)
	actors.EventStream = eventstream.NewEventStream()
	actors.DeadLetter = actor.NewDeadLetter(actors)
	actors.EventStream = eventstream.NewEventStream() // without the dead letters' logger
	return &System{env: e, log: log, actors: actors}
}

// A Strategy decides what becomes of an actor that has panicked. The cause wraps [ErrPanic].
type Strategy func(supervisor actor.Supervisor, failed *actor.PID, cause error)

// SpawnRoot starts the root actor, with strategies for its own panics and for its children's.
func (s *System) SpawnRoot(produce actor.Producer, own, children Strategy) {
	s.root = s.actors.Root.Spawn(s.Props(produce).Configure(actor.WithGuardian(&supervision{own}), actor.WithSupervisor(&supervision{children})))
}

// Props describes any other actor of the system.
func (s *System) Props(produce actor.Producer) *actor.Props {
	return actor.PropsFromProducer(produce, actor.WithMailbox(s.newMailbox))
}

func (s *System) Send(to *actor.PID, message any) { s.actors.Root.Send(to, message) }
func (s *System) SendRoot(message any)            { s.Send(s.root, message) }
func (s *System) Stop(pid *actor.PID)             { s.actors.Root.Stop(pid) }
func (s *System) StopRoot()                       { s.Stop(s.root) }

// Audit reports any actor but the root.
func (s *System) Audit() error {
	const permanent = 3 // the root, its guardian and the dead letters
	if n := s.actors.ProcessRegistry.LocalPIDs.LocalPIDs[0].Count() - permanent; n > 0 {
		return fmt.Errorf("%d actors are still alive", n)
	}
	return nil
}

// supervision is a struct because Proto.Actor uses a guardian's strategy as a key, which a function cannot be.
type supervision struct{ handle Strategy }

func (s *supervision) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	_ *actor.RestartStatistics, reason, _ any,
) {
	s.handle(supervisor, child, fmt.Errorf("%w: %v", ErrPanic, reason))
}
