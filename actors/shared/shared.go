// Package shared is memory that this process shares with the one that runs its foreign functions.
//
// It is a file without a name, which both hold open. Tiles that lie in it reach the other process as offsets.
//
// Seam: for package host, and for the Python package.
package shared

import (
	"os"
	"slices"
	"sync"
	"unsafe"
)

// Function is the name under which the functions of that process are registered, with its Python's version as theirs.
const Function = "python"

// A mapping is a part of the file, which starts at an offset.
type mapping struct {
	memory []byte
	offset int64
}

var state struct {
	sync.RWMutex
	file     *os.File
	size     int64
	mappings []mapping
}

// Use has an empty file back the shared memory from now on.
func Use(file *os.File) {
	state.Lock()
	defer state.Unlock()
	state.file, state.size, state.mappings = file, 0, nil
}

// Map returns new memory of a size that is a multiple of the page size, or nil if there is none to share.
func Map(size int) []byte {
	state.Lock()
	defer state.Unlock()
	if state.file == nil || state.file.Truncate(state.size+int64(size)) != nil {
		return nil
	}
	memory := mapFile(state.file, state.size, size)
	if memory != nil {
		state.mappings, state.size = append(state.mappings, mapping{memory, state.size}), state.size+int64(size)
	}
	return memory
}

// Unmap frees all that one call of [Map] returned.
func Unmap(memory []byte) {
	state.Lock()
	defer state.Unlock()
	state.mappings = slices.DeleteFunc(state.mappings, func(m mapping) bool { return addressOf(m.memory) == addressOf(memory) })
	Discard(memory)
	unmap(memory)
}

// Locate finds where some bytes lie in the file, if they do.
func Locate(data []byte) (offset int64, found bool) {
	state.RLock()
	defer state.RUnlock()
	for _, m := range state.mappings {
		if at := addressOf(data) - addressOf(m.memory); at < uintptr(len(m.memory)) {
			return m.offset + int64(at), true
		}
	}
	return 0, false
}

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }
