package membership

import (
	"testing"

	"github.com/troupe-array/troupe/messages"
)

type silence struct{}

func (silence) Send(string, *messages.Envelope) {}

func TestALatePongFromAFormerMemberDoesNotKeepItOut(t *testing.T) {
	offer := &messages.Capabilities{Protocol: 2, InstructionSets: []string{"go"}}
	l := NewList(Config{Network: silence{}, Driver: &messages.Member{}, FlushSoon: func() {}, Required: offer})
	l.SetAddresses([]string{"worker"})
	l.Hear(&messages.Member{Id: 1, Address: "worker", Incarnation: 7}, &messages.Pong{})
	if len(l.Members()) != 0 {
		t.Fatal("it was admitted without its capabilities")
	}
	l.Hear(&messages.Member{Address: "worker", Incarnation: 7}, &messages.Pong{Capabilities: offer})
	if len(l.Members()) != 1 {
		t.Error("it was not admitted")
	}
}
