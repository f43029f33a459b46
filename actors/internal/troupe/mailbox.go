package troupe

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-array/troupe/actors/internal/queue"
)

// A mailbox hands the Env one turn for each message.
type mailbox struct {
	system               *System
	invoker              actor.MessageInvoker
	control, user        queue.Queue[any]
	suspended, scheduled bool
	// Most actors are tiles, which never need more room than this.
	room [4]any
}

func (s *System) newMailbox() actor.Mailbox {
	m := &mailbox{system: s}
	m.control, m.user = queue.In(m.room[:2]), queue.In(m.room[2:])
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
	m.control.Push(message)
	m.schedule()
}

func (m *mailbox) schedule() {
	if !m.scheduled && m.system != nil && (m.control.Len() > 0 || m.user.Len() > 0 && !m.suspended) {
		m.scheduled = true
		m.system.env.Schedule(m)
	}
}

func (m *mailbox) Take() (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = m.escalate(reason, debug.Stack())
		}
		m.endTurn()
	}()
	if m.control.Len() == 0 {
		m.invoker.InvokeUserMessage(m.user.Pop())
		return nil
	}
	message := m.control.Pop()
	if _, resumed := message.(*actor.ResumeMailbox); resumed {
		m.suspended = false
	} else {
		m.invoker.InvokeSystemMessage(message)
		m.clearIfStopped(message)
	}
	return nil
}

// clearIfStopped lets go of a stopped actor. Its parent's set of children keeps stale
// entries, which would otherwise hold on to whole jobs, with their results and files.
func (m *mailbox) clearIfStopped(message any) {
	ctx, ok := m.invoker.(actor.Context)
	if _, started := message.(*actor.Started); started || !ok {
		return
	}
	if _, alive := m.system.actors.ProcessRegistry.GetLocal(ctx.Self().Id); !alive {
		*m = mailbox{}
	}
}

func (m *mailbox) Fail(reason string) bool {
	if m.control.Len() > 0 {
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
		m.system.log.Error().Str("actor", typeName(ctx.Actor())).Str("panic", fmt.Sprint(reason)).
			Bytes("stack", stack).Msg("an actor panicked")
		parent, _ := m.system.actors.ProcessRegistry.Get(ctx.Parent())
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
	if m.control.Len() > 0 {
		return who, typeName(m.control.Peek())
	}
	return who, typeName(m.user.Peek())
}

func typeName(v any) string {
	name := reflect.TypeOf(v).String()
	return name[strings.LastIndexByte(name, '.')+1:]
}
