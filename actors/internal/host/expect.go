package host

import "github.com/troupe-array/troupe/tiles"

const (
	// An idle thread fetches so much between two looks for work, and so much in all, which its cache still holds.
	fetchedAtOnce = 4 << 10
	fetchedAtMost = 768 << 10
)

// expect implements [env.Env].
func (l *loop) expect(memory []byte) {
	if l.threads > 1 {
		l.expected.Store(&memory)
	}
}

// A scout is an idle thread's way through the memory that a task expects to read.
type scout struct {
	memory *[]byte
	left   []byte
}

// advance fetches a little more of what will be the helper's lane.
func (s *scout) advance(l *loop, helper int) {
	if memory := l.expected.Load(); memory != s.memory {
		length := len(*memory) / l.threads
		s.memory, s.left = memory, (*memory)[helper%l.threads*length:][:min(length, fetchedAtMost)]
	}
	if n := min(len(s.left), fetchedAtOnce); n > 0 {
		tiles.Prefetch(s.left[:n])
		s.left = s.left[n:]
	}
}
