package membership

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/link"
	"github.com/troupe-array/troupe/messages"
)

// These count ticks.
const (
	// awaitedFor is how long jobs wait for a worker that has yet to answer at all.
	awaitedFor = 5
	// bannedFor keeps out a worker that its peers cannot reach, or that has refused a job.
	bannedFor = 50
	// abandonedAfter this long without a member, jobs fail.
	abandonedAfter = 150
	// dismissAfter is for how long a driver must have no need of a draining member. A job's
	// kept arrays are recorded a moment after its end.
	dismissAfter = 2
)

// Config describes a list.
type Config struct {
	Network link.Network
	// Driver is who keeps the list.
	Driver *messages.Member
	Logger zerolog.Logger
	// FlushSoon asks for a call of [List.Flush] once nothing more can be added to the links.
	FlushSoon func()

	// The rest are set if the workers are in other processes: what they must
	// offer, the first thing that they are told, and the progress that they show.
	Required     *messages.Capabilities
	Introduction *messages.Introduction
	Progress     func() (done, planned int64)
}

// A List has a driver's workers.
type List struct {
	config    Config
	links     *link.Endpoint
	workers   []*Worker
	byAddress map[string]*Worker
	numbered  int
	admitted  uint32
	round     uint64
	// deserted counts the ticks without a member.
	deserted         int
	changed, closing bool
	// departed is the usage of former members.
	departed messages.Usage
}

func NewList(config Config) *List {
	return &List{config: config, byAddress: map[string]*Worker{}, links: link.NewEndpoint(link.Config{
		Network: config.Network, Driver: config.Driver, Self: config.Driver, FlushSoon: config.FlushSoon, Usage: &messages.Usage{},
	})}
}

// SetAddresses says where to look for workers. Other addresses go once they have no member.
func (l *List) SetAddresses(addresses []string) {
	first := l.numbered == 0
	for _, w := range l.workers {
		w.listed = false
	}
	for _, address := range addresses {
		w := l.byAddress[address]
		if w == nil {
			w = &Worker{address: address, awaited: first, number: l.numbered}
			l.numbered++
			l.workers, l.byAddress[address] = append(l.workers, w), w
			l.ping(w)
		}
		w.listed = true
	}
}

func (l *List) dropUnlisted() {
	l.workers = slices.DeleteFunc(l.workers, func(w *Worker) bool {
		if w.listed || w.IsMember() {
			return false
		}
		delete(l.byAddress, w.address)
		l.changed = true
		return true
	})
}

// Changed reports whether jobs should look at the members again, since its last call.
func (l *List) Changed() bool {
	changed := l.changed
	l.changed = false
	return changed
}

// Settled returns the members, or nil while a worker of the first addresses may yet answer.
func (l *List) Settled() []*messages.Member {
	var members []*messages.Member
	for _, w := range l.workers {
		if w.IsMember() {
			members = append(members, w.Member())
		} else if w.awaited && w.incarnation == 0 && w.silent < awaitedFor {
			return nil
		}
	}
	return members
}

// Members are in the order of their addresses' numbers.
func (l *List) Members() []*Worker {
	return slices.DeleteFunc(slices.Clone(l.workers), func(w *Worker) bool { return !w.IsMember() })
}

// Find returns nil unless there is such a member.
func (l *List) Find(member uint32) *Worker {
	if to := l.links.Find(member); to != nil {
		return l.byAddress[to.Peer().Address]
	}
	return nil
}

// Links are in the order of their members' ids.
func (l *List) Links() []*link.Link { return l.links.Links() }

func (l *List) Has(member uint32) bool { return l.links.Find(member) != nil }

// Tell sends a note to a member, if it still is one.
func (l *List) Tell(member uint32, n *messages.Note) {
	if to := l.links.Find(member); to != nil {
		to.Note(n)
	}
}

func (l *List) Broadcast(n *messages.Note) {
	for _, w := range l.workers {
		if w.IsMember() {
			w.link.Note(n)
		}
	}
}

// Flush sends what the members have been told.
func (l *List) Flush() { l.links.Flush() }

// Audit is that of the links.
func (l *List) Audit() error { return l.links.Audit() }

// Close admits no more members, and takes it as natural that they leave.
func (l *List) Close() { l.closing = true }

// Usage sums the counters of all who have been members.
func (l *List) Usage() *messages.Usage {
	total := troupe.CopyUsage(&l.departed)
	for _, w := range l.workers {
		if w.usage != nil {
			troupe.AddUsage(total, w.usage)
		}
	}
	return total
}

// Abandoned returns an error once there has been no member for a long time.
func (l *List) Abandoned() error {
	if l.deserted < abandonedAfter {
		return nil
	}
	return fmt.Errorf("%w: there has been none for %v; start one and run the job again", troupe.ErrNoWorkers, abandonedAfter*troupe.Tick)
}

func (l *List) admit(w *Worker) {
	l.config.Logger.Info().Str("worker", w.address).Msg("a worker has joined")
	l.admitted++
	w.link = l.links.To(&messages.Member{Id: l.admitted, Address: w.address, Incarnation: w.incarnation})
	w.usage, w.clockLag, w.unneeded, l.changed = &messages.Usage{}, math.MaxInt64, 0, true
	if l.config.Introduction != nil {
		w.link.Note(&messages.Note{Kind: &messages.Note_Introduction{Introduction: l.config.Introduction}})
	}
}

// Expel ends a worker's membership, and logs the cause.
func (l *List) Expel(w *Worker, cause string) {
	if !w.IsMember() {
		return
	}
	level := zerolog.WarnLevel
	if w.unneeded >= dismissAfter || l.closing {
		level = zerolog.InfoLevel
	}
	l.config.Logger.WithLevel(level).Str("worker", w.address).Str("cause", cause).Msg("going on without a worker")
	l.remove(w)
}

// Remove ends without a word the membership of whoever is at an address.
func (l *List) Remove(address string) {
	if w := l.byAddress[address]; w != nil {
		l.remove(w)
	}
}

func (l *List) remove(w *Worker) {
	if !w.IsMember() {
		return
	}
	id := w.ID()
	l.links.Cut(id)
	w.usage.HeldBytes, w.usage.QueuedTasks = 0, 0
	troupe.AddUsage(&l.departed, w.usage)
	w.link, w.usage, l.changed = nil, nil, true
	l.Broadcast(&messages.Note{Kind: &messages.Note_Gone{Gone: &messages.Gone{Member: id}}})
}

// BanUnlessLast keeps a member out for a while, if there is another. It reports whether the member is gone.
func (l *List) BanUnlessLast(member uint32, cause error) bool {
	if w := l.Find(member); w != nil && l.links.Len() > 1 {
		l.WarnPassedOver(w, cause)
		l.remove(w)
		w.banned = bannedFor
	}
	return !l.Has(member)
}

// WarnPassedOver logs each cause once. It tells them apart by their class, if they have one, since their figures differ from job to job.
func (l *List) WarnPassedOver(w *Worker, cause error) {
	key := cmp.Or(troupe.EncodeFailure(cause).Class, cause.Error())
	if w.warned[key] {
		return
	}
	if w.warned == nil {
		w.warned = map[string]bool{}
	}
	w.warned[key] = true
	l.config.Logger.Warn().Str("worker", w.address).Str("cause", cause.Error()).Msg("passing over a worker")
}
