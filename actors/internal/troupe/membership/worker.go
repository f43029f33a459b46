package membership

import (
	"time"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/messages"
)

// A Worker is what a driver knows of an address where one may be. It outlasts the worker's restarts.
type Worker struct {
	address string
	// listed is set while the driver is told to look there, and refused if what it found could not give its bits.
	listed, refused bool
	// awaited is set if jobs wait for its first answer.
	awaited bool
	number  int
	// capabilities are nil unless the worker is in another process.
	capabilities *messages.Capabilities
	// pong is its last.
	pong *messages.Pong
	pace pace
	// clockLag is how far its clock is behind the driver's.
	clockLag time.Duration
	// warned has what has been said of it.
	warned map[string]bool
	// link is nil unless the worker is a member.
	link  *link.Link
	usage *messages.Usage
	// answered is the last round of pings that it answered.
	answered    uint64
	incarnation uint64
	// These count ticks: since its last answer, until it may be admitted
	// again, and for which it has drained and had nothing of the driver's.
	silent, banned, unneeded int
}

func (w *Worker) Address() string { return w.address }

// Number counts the addresses from 0, in the order in which they were first listed.
func (w *Worker) Number() int { return w.number }

func (w *Worker) IsMember() bool { return w.link != nil }

// Link, Member and ID are only for a member.
func (w *Worker) Link() *link.Link         { return w.link }
func (w *Worker) Member() *messages.Member { return w.link.Peer() }
func (w *Worker) ID() uint32               { return w.Member().Id }

// Capabilities are nil unless the worker is in another process.
func (w *Worker) Capabilities() *messages.Capabilities { return w.capabilities }

// Punctual reports whether it has answered within the last tick or two.
func (w *Worker) Punctual() bool { return w.silent <= 1 }

func (w *Worker) Draining() bool { return w.pong.GetDraining() }

// Trouble is the failure of one of its stores, or empty.
func (w *Worker) Trouble() string { return w.pong.GetTrouble() }

// Backlog is nil until the member has told of the attempt.
func (w *Worker) Backlog(attempt uint64) *messages.Backlog {
	for _, b := range w.pong.GetBacklogs() {
		if b.Attempt == attempt {
			return b
		}
	}
	return nil
}

// RecordUsage takes a member's counters, which may be nil.
func (w *Worker) RecordUsage(u *messages.Usage) {
	if u != nil {
		troupe.UpdateUsage(w.usage, u)
	}
}

// ClockLag takes how late a member's note was by the two clocks, and returns the least so far.
func (w *Worker) ClockLag(seen time.Duration) time.Duration {
	w.clockLag = min(w.clockLag, seen)
	return w.clockLag
}
