package troupe

import (
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"
	"github.com/asynkron/protoactor-go/extensions"
	cmap "github.com/orcaman/concurrent-map"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
)

// tickEvery paces heartbeats, retries and checkpoints. Actors count ticks and
// never read a clock, so a machine that stood still does not blame its peers.
const tickEvery = 200 * time.Millisecond

// A stage is one machine's actor system.
type stage struct {
	env    env.Env
	log    zerolog.Logger
	system *actor.ActorSystem
	root   *actor.PID
}

// newStage assembles the system by hand. NewActorSystem spends 5 ms and 3 MB on
// a registry of 32,768 shards, and starts a goroutine at the first dead letter.
func newStage(e env.Env, log zerolog.Logger) *stage {
	system := &actor.ActorSystem{Config: actor.NewConfig(), Extensions: extensions.NewExtensions()}
	system.ProcessRegistry = &actor.ProcessRegistryValue{
		ActorSystem: system,
		Address:     "local",
		LocalPIDs:   &actor.SliceMap{LocalPIDs: []cmap.ConcurrentMap{cmap.New()}},
	}
	system.Root = actor.NewRootContext(system, nil)
	system.Guardians = actor.NewGuardians(system)
	system.EventStream = eventstream.NewEventStream()
	system.DeadLetter = actor.NewDeadLetter(system)
	system.EventStream = eventstream.NewEventStream() // without the dead letters' logger
	return &stage{env: e, log: log, system: system}
}

// props describes actors whose turns the Env schedules.
func (s *stage) props(produce actor.Producer, options ...actor.PropsOption) *actor.Props {
	return actor.PropsFromProducer(produce, append(options, actor.WithMailbox(s.newMailbox))...)
}

func (s *stage) send(to *actor.PID, message any) { s.system.Root.Send(to, message) }

func (s *stage) stop(pid *actor.PID) { s.system.Root.Stop(pid) }

// auditActors reports any actor but the root.
func (s *stage) auditActors() error {
	const permanent = 3 // the root, its guardian and the dead letters
	if n := s.system.ProcessRegistry.LocalPIDs.LocalPIDs[0].Count() - permanent; n > 0 {
		return fmt.Errorf("%d actors are still alive", n)
	}
	return nil
}

// supervision is a function that serves as a supervisor's strategy.
type supervision struct {
	handle func(supervisor actor.Supervisor, child *actor.PID, cause error)
}

func (s *supervision) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	_ *actor.RestartStatistics, reason, _ any,
) {
	s.handle(supervisor, child, fmt.Errorf("%w: %v", ErrPanic, reason))
}
