//go:build !noasm

package elementwise

import "unsafe"

// prefetch is the means to fetch one argument ahead of its use.
type prefetch struct {
	arg     int
	handler uintptr
}

var PrefetchDistance = 0

// bindPrefetches puts prefetches before the program, and returns the first instruction.
func (m *machine) bindPrefetches(p *plane) int {
	first := m.start
	for i := range m.prefetches {
		f := &m.prefetches[i]
		c := p.operands[f.arg]
		if PrefetchDistance == 0 || c.column == 0 {
			continue
		}
		c.base = unsafe.Add(c.base, PrefetchDistance)
		first--
		m.code[first].set(f.handler, &c)
	}
	return first
}
