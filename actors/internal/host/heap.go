package host

import "runtime/metrics"

// ownHeap is what a process is taken to need for itself, outside any budget.
const ownHeap = 32 << 20

// ShareWithHeap implements [env.Sharer].
func (w *World) ShareWithHeap() { w.sharing.Store(true) }

// Crowding implements [env.Crowded]. It also gives up the free buffers for which there is now no room.
func (m machine) Crowding() float64 {
	w := m.world
	if !w.sharing.Load() {
		return 0
	}
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	heap := int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
	taken := min(max(heap-ownHeap, 0), w.config.Memory/2)
	w.buffers.setLimit(w.config.Memory - taken)
	return float64(taken) / float64(w.config.Memory)
}
