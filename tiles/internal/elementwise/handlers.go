//go:build !noasm && (amd64 || arm64)

package elementwise

import (
	"strings"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// handler is the code for an instruction whose operand is a strip, and for one
// whose operand is a scalar. The zero handler does not exist.
type handler struct{ strip, scalar uintptr }

func (h handler) exists() bool { return h.strip != 0 }

// tableEntry is laid out by the generator.
type tableEntry struct {
	name    [32]byte // padded with spaces
	handler handler
}

// handlerSet is an instruction set's handlers.
type handlerSet struct {
	strip  int
	byName map[string]handler
}

func newHandlerSet(strip int, locate func() (*byte, int)) *handlerSet {
	first, n := locate()
	table := unsafe.Slice((*tableEntry)(unsafe.Pointer(first)), n)
	set := &handlerSet{strip, make(map[string]handler, len(table))}
	for i := range table {
		name := unsafe.String(&table[i].name[0], len(table[i].name))
		set.byName[strings.TrimRight(name, " ")] = table[i].handler
	}
	return set
}

func (s *handlerSet) find(op string, t nd.DType) handler { return s.byName[op+" "+t.String()] }

// move finds a handler that cares only for the size of t, and whether it has two parts.
func (s *handlerSet) move(op string, t nd.DType) handler {
	if t.IsComplex() {
		return s.find(op, t)
	}
	return s.find(op, unsigned(t))
}

// reversed finds the handler of a binary primitive whose second operand is in the accumulator.
func (s *handlerSet) reversed(op string, t nd.DType) handler {
	if commutes(op) {
		return s.find(op, t)
	}
	return s.find("reverse "+op, t)
}

func commutes(op string) bool {
	switch op {
	case "add", "multiply", "equal", "not_equal", "bitwise_and", "bitwise_or", "bitwise_xor":
		return true
	}
	return false
}

// cast finds a chain of handlers that gives just what a direct conversion would.
func (s *handlerSet) cast(from, to nd.DType) (chain []handler, ok bool) {
	if from.Kind() != 'f' && to.Kind() != 'f' {
		if from.Size() == to.Size() {
			return nil, true
		}
		if to = unsigned(to); to.Size() < from.Size() {
			from = unsigned(from)
		}
	}
	if direct := s.find("cast "+from.String(), to); direct.exists() {
		return []handler{direct}, true
	}
	via := waypoint(from, to)
	if via == 0 {
		return nil, false
	}
	chain, ok = s.cast(from, via)
	rest, restOK := s.cast(via, to)
	return append(chain, rest...), ok && restOK
}

// waypoint is a dtype through which a conversion can go, or zero.
func waypoint(from, to nd.DType) nd.DType {
	integer := from
	switch {
	case from.Kind() == 'f' && to.Kind() == 'f':
		return 0
	case from.Kind() == 'f':
		integer = to
	case to.Kind() != 'f' && from.Size() == 8:
		return nd.Uint32
	case to.Kind() != 'f':
		return nd.Uint16
	}
	switch {
	case integer.Size() < 4:
		return nd.Int32
	case integer == nd.Uint32:
		return nd.Int64
	}
	return 0
}
