package troupe

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"
	"github.com/asynkron/protoactor-go/extensions"
	cmap "github.com/orcaman/concurrent-map"
	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/queue"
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

// A mailbox hands the Env one turn for each message.
type mailbox struct {
	stage                *stage
	invoker              actor.MessageInvoker
	system, user         queue.Queue[any]
	suspended, scheduled bool
	// Most actors are tiles, which never need more room than this.
	room [4]any
}

func (s *stage) newMailbox() actor.Mailbox {
	m := &mailbox{stage: s}
	m.system, m.user = queue.In(m.room[:2]), queue.In(m.room[2:])
	return m
}

func (m *mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.invoker = invoker
}

func (m *mailbox) Start() {}

func (m *mailbox) UserMessageCount() int { return m.user.Len() }

func (m *mailbox) PostUserMessage(message any) {
	m.user.Push(message)
	m.schedule()
}

func (m *mailbox) PostSystemMessage(message any) {
	m.system.Push(message)
	m.schedule()
}

func (m *mailbox) schedule() {
	if !m.scheduled && (m.system.Len() > 0 || m.user.Len() > 0 && !m.suspended) {
		m.scheduled = true
		m.stage.env.Schedule(m)
	}
}

func (m *mailbox) Take() (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = m.escalate(reason, debug.Stack())
		}
		m.endTurn()
	}()
	if m.system.Len() == 0 {
		m.invoker.InvokeUserMessage(m.user.Pop())
		return nil
	}
	message := m.system.Pop()
	if _, resumed := message.(*actor.ResumeMailbox); resumed {
		m.suspended = false
	} else {
		m.invoker.InvokeSystemMessage(message)
	}
	return nil
}

func (m *mailbox) Fail(reason string) bool {
	if m.system.Len() > 0 {
		return false
	}
	m.user.Pop()
	_ = m.escalate(reason, nil) // the caller knows
	m.endTurn()
	return true
}

// escalate reports a panic to the actor's supervisor.
func (m *mailbox) escalate(reason any, stack []byte) error {
	m.suspended = true
	if ctx, ok := m.invoker.(actor.Context); ok {
		m.stage.log.Error().Str("actor", typeName(ctx.Actor())).Str("panic", fmt.Sprint(reason)).
			Bytes("stack", stack).Msg("an actor panicked")
		parent, _ := m.stage.system.ProcessRegistry.Get(ctx.Parent())
		parent.SendSystemMessage(ctx.Parent(), &actor.Failure{Who: ctx.Self(), Reason: reason})
	}
	return fmt.Errorf("%w: %v\n%s", ErrPanic, reason, stack)
}

func (m *mailbox) endTurn() {
	m.scheduled = false
	m.schedule()
}

func (m *mailbox) Describe() (who, message string) {
	if ctx, ok := m.invoker.(actor.Context); ok {
		who = typeName(ctx.Actor())
	}
	if m.system.Len() > 0 {
		return who, typeName(m.system.Peek())
	}
	return who, typeName(m.user.Peek())
}

func typeName(v any) string {
	name := reflect.TypeOf(v).String()
	return name[strings.LastIndexByte(name, '.')+1:]
}
