package host

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// ownHeap is what a process is taken to need for itself, outside any budget.
const ownHeap = 32 << 20

// ShareWithHeap implements [env.Sharer].
func (w *World) ShareWithHeap() {
	if !w.sharing.Swap(true) {
		collector.allow(w.config.Memory / 2)
	}
}

// GiveBack implements [env.Sharer].
func (w *World) GiveBack(bytes int64) {
	w.loop.post(func() { w.buffers.trim(w.buffers.warm.bytes - bytes) })
}

func (w *World) stopSharing() {
	if w.sharing.Swap(false) {
		collector.allow(-w.config.Memory / 2)
	}
}

// Crowding implements [env.Crowded]. It also gives up the free buffers for which there is now no room.
func (m machine) Crowding() float64 {
	w := m.world
	if !w.sharing.Load() {
		return 0
	}
	heap := measure("/memory/classes/total:bytes") - measure("/memory/classes/heap/released:bytes")
	taken := min(max(heap-ownHeap, 0), w.config.Memory/4*3)
	w.buffers.setLimit(w.config.Memory - taken)
	return float64(taken) / float64(w.config.Memory)
}

func measure(names ...string) (total int64) {
	samples := make([]metrics.Sample, len(names))
	for i, name := range names {
		samples[i].Name = name
	}
	metrics.Read(samples)
	for _, sample := range samples {
		total += int64(sample.Value.Uint64())
	}
	return total
}

var collector pacer

// A pacer has garbage collected before it outgrows the heap's share of the budgets. Left alone, Go lets it grow as large as what is live.
type pacer struct {
	sync.Mutex
	allowed  int64
	watching bool
}

func (p *pacer) allow(more int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	p.Lock()
	defer p.Unlock()
	p.allowed += more
	p.setLimit()
}

// setLimit runs again after each collection. It stays clear of what is live, or the collector would never pause.
func (p *pacer) setLimit() {
	if p.allowed == 0 {
		debug.SetMemoryLimit(math.MaxInt64)
		return
	}
	live := measure("/gc/heap/live:bytes")
	beside := measure("/memory/classes/total:bytes") -
		measure("/memory/classes/heap/objects:bytes", "/memory/classes/heap/free:bytes", "/memory/classes/heap/released:bytes")
	debug.SetMemoryLimit(max(ownHeap+p.allowed, beside+live+max(live/5, ownHeap/2)))
	if !p.watching {
		p.watching = true
		runtime.AddCleanup(new(*pacer), (*pacer).collected, p)
	}
}

func (p *pacer) collected() {
	p.Lock()
	defer p.Unlock()
	p.watching = false
	p.setLimit()
}
