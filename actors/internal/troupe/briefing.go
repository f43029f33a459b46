package troupe

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// A briefing is what both ends of a link remember of the last Begin, so that the next need not repeat it.
// The members would cost a driver the square of their number, and a prepared job's program a compilation.
type briefing struct {
	members []*messages.Member
	program *messages.Program
}

// abridge takes a Begin that is about to go to all its members.
func (last *briefing) abridge(b *messages.Begin) *messages.Begin {
	now := briefing{b.Members, b.Program}
	if slices.Equal(now.members, last.members) {
		if b.Members = nil; now.program == last.program {
			b.Program = nil
		}
	}
	*last = now
	return b
}

func (last *briefing) restore(b *messages.Begin) {
	if len(b.Members) == 0 {
		b.Members = last.members
	}
	b.Program = cmp.Or(b.Program, last.program)
	*last = briefing{b.Members, b.Program}
}
