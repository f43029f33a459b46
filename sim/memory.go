package sim

import (
	"bytes"
	"unsafe"
)

const (
	alignment = 64
	// reusedBytes is the size from which buffers are worth keeping for reuse.
	reusedBytes = 16 << 10
	reuseLimit  = 4
)

// poison is not a plausible value of any dtype.
var poison = bytes.Repeat([]byte{0xF7}, 4096)

// memory is a machine's buffers. They hold poison when they are new and when they are freed.
type memory struct {
	used  int64
	held  map[*byte]bool
	spare map[int][][]byte
}

func (m *memory) allocate(size int) (buffer []byte) {
	if m.held == nil {
		m.held, m.spare = map[*byte]bool{}, map[int][][]byte{}
	}
	if spare := m.spare[size]; len(spare) > 0 {
		buffer, m.spare[size] = spare[0], spare[1:]
	} else {
		buffer = make([]byte, size+alignment)
		buffer = buffer[-uintptr(unsafe.Pointer(&buffer[0]))%alignment:][:size:size]
		spoil(buffer)
	}
	m.used, m.held[&buffer[0]] = m.used+int64(size), true
	return buffer
}

// free reports whether the buffer was held.
func (m *memory) free(buffer []byte) bool {
	if !m.held[&buffer[0]] {
		return false
	}
	delete(m.held, &buffer[0])
	m.used -= int64(len(buffer))
	spoil(buffer)
	if size := len(buffer); size >= reusedBytes && len(m.spare[size]) < reuseLimit {
		m.spare[size] = append(m.spare[size], buffer)
	}
	return true
}

func spoil(buffer []byte) {
	for len(buffer) > 0 {
		buffer = buffer[copy(buffer, poison):]
	}
}
