package report

import (
	"time"

	"github.com/troupe-array/troupe/actors"
)

const (
	// slotCount is the resolution of the charts. A run fills at least half of the slots.
	slotCount = 400
	// laneCount bounds the workers that are drawn apart. The last lane has all the later ones.
	laneCount = 17
)

// A timeline sums tasks into slots of equal length, which doubles as the run goes on.
type timeline struct {
	doublings int
	end       time.Duration
	workers   int
	lanes     []*lane
}

type lane struct {
	slots           [slotCount]slot
	spent           time.Duration
	tasks, restored int64
	peak            int64
}

type slot struct {
	busy map[*line]time.Duration
	// held is the most memory that a task left in use, if any ended here.
	held     int64
	measured bool
}

func (t *timeline) slotLength() time.Duration { return time.Microsecond << t.doublings }

// extend makes the timeline last until end.
func (t *timeline) extend(end time.Duration) {
	t.end = max(t.end, end)
	for ; t.end/t.slotLength() >= slotCount; t.doublings++ {
		for _, l := range t.lanes {
			var merged [slotCount]slot
			for i, s := range &l.slots {
				merged[i/2].absorb(s)
			}
			l.slots = merged
		}
	}
}

// used is how many slots the run has reached.
func (t *timeline) used() int { return int(t.end/t.slotLength()) + 1 }

func (t *timeline) add(task actors.Task, shares []share) {
	t.extend(task.End)
	t.workers = max(t.workers, task.Worker+1)
	for len(t.lanes) < min(t.workers, laneCount) {
		t.lanes = append(t.lanes, &lane{})
	}
	l, length := t.lanes[min(task.Worker, laneCount-1)], t.slotLength()
	l.spent += task.End - task.Start
	l.tasks++
	l.peak = max(l.peak, task.HeldBytes)
	if task.Restored {
		l.restored++
	}
	for at := task.Start.Truncate(length); at <= task.End; at += length {
		overlap := min(task.End, at+length) - max(task.Start, at)
		for _, s := range shares {
			l.slots[at/length].work(s.line, s.of(overlap))
		}
	}
	l.slots[task.End/length].absorb(slot{held: task.HeldBytes, measured: true})
}

func (s *slot) work(l *line, d time.Duration) {
	if s.busy == nil {
		s.busy = map[*line]time.Duration{}
	}
	s.busy[l] += d
}

func (s *slot) absorb(other slot) {
	for l, d := range other.busy {
		s.work(l, d)
	}
	s.held, s.measured = max(s.held, other.held), s.measured || other.measured
}

// traffic is samples of the runtime's counters, which thin out as the run goes on.
type traffic struct {
	samples []sample
}

type sample struct {
	at                  time.Duration
	read, sent, spilled int64
}

// add always keeps the newest sample, in place of the one before if that is too close to its own predecessor.
func (tr *traffic) add(at time.Duration, stats actors.Stats) {
	if n := len(tr.samples); n >= 2 && tr.samples[n-1].at-tr.samples[n-2].at < at/slotCount {
		tr.samples = tr.samples[:n-1]
	}
	if len(tr.samples) == slotCount {
		for i := range slotCount / 2 {
			tr.samples[i] = tr.samples[2*i+1]
		}
		tr.samples = tr.samples[:slotCount/2]
	}
	tr.samples = append(tr.samples, sample{at, stats.BytesRead, stats.BytesSent, stats.BytesSpilled})
}
