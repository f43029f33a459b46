package link

import (
	"cmp"
	"slices"

	"github.com/troupe-array/troupe/messages"
)

// A BeginCache is what both ends of a link remember of the last Begin, so that the next need not repeat it.
// The members would cost a driver the square of their number, and a prepared job's program a compilation.
type BeginCache struct {
	members []*messages.Member
	program *messages.Program
}

// Shorten leaves out what has not changed, of a Begin that is about to go to all its members.
func (last *BeginCache) Shorten(b *messages.Begin) *messages.Begin {
	now := BeginCache{b.Members, b.Program}
	if slices.Equal(now.members, last.members) {
		if b.Members = nil; now.program == last.program {
			b.Program = nil
		}
	}
	*last = now
	return b
}

// Expand undoes Shorten.
func (last *BeginCache) Expand(b *messages.Begin) {
	if len(b.Members) == 0 {
		b.Members = last.members
	}
	b.Program = cmp.Or(b.Program, last.program)
	*last = BeginCache{b.Members, b.Program}
}
