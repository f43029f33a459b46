package sim

import (
	"container/heap"
	"time"
)

// A clock holds the events to come, and jumps from one to the next.
type clock struct {
	now    time.Duration
	serial uint64
	events events
}

// An event with a machine waits while that is paused, and dies with it.
type event struct {
	at      time.Duration
	serial  uint64
	machine *machine
	happen  func()
}

func (c *clock) after(d time.Duration, m *machine, happen func()) {
	c.serial++
	heap.Push(&c.events, &event{at: c.now + d, serial: c.serial, machine: m, happen: happen})
}

// tick makes the next event happen, and reports whether there was one.
func (c *clock) tick() bool {
	if len(c.events) == 0 {
		return false
	}
	e, _ := heap.Pop(&c.events).(*event)
	c.now = e.at
	switch m := e.machine; {
	case m != nil && m.dead:
	case m != nil && m.pausedUntil > c.now:
		c.after(m.pausedUntil-c.now, m, e.happen)
	default:
		e.happen()
	}
	return true
}

// events is a heap, with the earliest first.
type events []*event

func (h *events) Len() int      { return len(*h) }
func (h *events) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *events) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return a.at < b.at || a.at == b.at && a.serial < b.serial
}

func (h *events) Push(x any) {
	if e, ok := x.(*event); ok {
		*h = append(*h, e)
	}
}

func (h *events) Pop() any {
	last := len(*h) - 1
	e := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return e
}
