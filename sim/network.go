package sim

import (
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
)

const (
	latency          = 100 * time.Microsecond
	networkPerSecond = 1e9
	longestDelay     = 2 * time.Second
)

// A route is one direction between two machines.
type route struct{ from, to int }

// transmit sends an envelope as bytes, so that machines share no memory. Without
// faults, each route keeps its order.
func (w *world) transmit(from *machine, address string, e *messages.Envelope) {
	to, ok := w.numbers[address]
	if !ok {
		return
	}
	data, err := proto.Marshal(e)
	if err != nil {
		w.halt(fmt.Errorf("an envelope cannot be encoded: %w", err))
		return
	}
	w.count(from.number, len(data))
	r := route{from.number, to}
	if slices.ContainsFunc(w.active, func(f *fault) bool { return f.blocks(r.from, r.to) }) || w.strikes(Loss) {
		w.trace.instant(w.now, r.from, "network", "lost")
		return
	}
	arrival := w.now + latency/2 + time.Duration(w.random.Int64N(int64(latency)))
	if w.strikes(Delay) {
		arrival += between(w.random, latency, longestDelay)
	}
	arrival = max(arrival, w.lastArrival[r]) + seconds(float64(len(data))/networkPerSecond)
	if w.lastArrival[r] = arrival; w.strikes(Reorder) {
		arrival += between(w.random, latency, longestDelay)
	}
	w.deliver(to, data, arrival)
	if w.strikes(Duplicate) {
		w.deliver(to, data, arrival+between(w.random, 1, longestDelay))
	}
}

// deliver reaches whichever life of the machine is current when the bytes arrive.
func (w *world) deliver(to int, data []byte, at time.Duration) {
	w.after(at-w.now, nil, func() {
		m := w.machines[to]
		w.after(0, m, func() {
			e := &messages.Envelope{}
			if err := proto.Unmarshal(data, e); err != nil {
				w.halt(fmt.Errorf("an envelope cannot be decoded: %w", err))
				return
			}
			w.count(to, len(data))
			m.process.Receive(e)
		})
	})
}

func (w *world) strikes(kind Kind) bool {
	return slices.ContainsFunc(w.active, func(f *fault) bool { return f.kind == kind && w.random.Float64() < f.rate })
}

func (w *world) count(machine, bytes int) {
	t := &w.driverTraffic
	if machine != driver {
		t = &w.workerTraffic[machine]
	}
	t.Envelopes++
	t.Bytes += int64(bytes)
}
