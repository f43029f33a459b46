//go:build !noasm && (amd64 || arm64)

package elementwise

import "unsafe"

// prefetch is the means to fetch one argument ahead of its use.
type prefetch struct {
	arg      int
	handler  uintptr
	previous uintptr // where the argument was in the last plane
}

// bindPrefetches puts prefetches before the program, and returns the first
// instruction. An argument that stays in one place is taken to be in the cache.
func (m *machine) bindPrefetches(p *plane) int {
	first := m.start
	for i := range m.prefetches {
		f := &m.prefetches[i]
		c := &p.operands[f.arg]
		moved := uintptr(c.base) != f.previous
		if f.previous = uintptr(c.base); moved && c.column != 0 && !m.trails(p, c) {
			first--
			m.code[first].set(f.handler, c)
		}
	}
	return first
}

// trails reports whether another argument runs a row or two ahead of c, as in a stencil.
func (m *machine) trails(p *plane, c *cursor) bool {
	for i := range m.prefetches {
		other := &p.operands[m.prefetches[i].arg]
		lead := int(uintptr(other.base) - uintptr(c.base)) // It wraps to the signed distance.
		if other.row == c.row && lead > 0 && lead <= 2*c.row+int(unsafe.Sizeof(stripBuffer{})) {
			return true
		}
	}
	return false
}
