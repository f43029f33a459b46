package fourier

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// mostLanes is the number of float32 in the widest vector.
const mostLanes = 16

// A task is the arguments of any kernel. Each twin in portable.go says which it reads. Distances are in bytes.
type task struct {
	panel, data, factors, places, other unsafe.Pointer

	count, lanes, vector                            int
	radix, span, step, next, parts, placeStep, swap int
	// filled has the lanes in use in each vector of a column's data, and rows has the offset of each lane's row.
	filled [2]int
	rows   [mostLanes]int
	// These hold a number of the kernel's type, or for untangleLine's scale a complex one.
	scale, sign nd.Bits
}

type kernel func(*task)

// moves are the kernels that go one way between arrays and panels.
type moves struct{ rows, columns, reals, strided kernel }

// kernels are those of one precision and one instruction set.
type kernels struct {
	// size is the bytes in a real number, and vector those in a vector of them.
	size, vector, width int
	// radices has the stages that have a kernel of their own.
	radices      map[int]kernel
	odd          kernel
	load, store  moves
	turn         kernel
	untangle     kernel
	untangleLine kernel
	multiply     kernel
	// The kernels for whole lines take whole vectors only, and leave the rest to these.
	untangleRest, multiplyRest kernel
}

type flavour struct {
	part  nd.DType
	level isa.Level
}

var allKernels sync.Map

func kernelsFor(f flavour) *kernels {
	if k, ok := allKernels.Load(f); ok {
		return k.(*kernels)
	}
	k := portable[float64]()
	if f.part == nd.Float32 {
		k = portable[float32]()
	}
	if f.level != isa.Go {
		k.vector = f.level.VectorBytes()
	}
	k.width = k.vector / k.size
	find := func(name string) kernel { return vectorKernel(f.level, fmt.Sprint(name, " ", f.part)) }
	for radix := range 9 {
		if stage := find(fmt.Sprint("radix", radix)); stage != nil {
			k.radices[radix] = stage
		}
	}
	for name, slot := range map[string]*kernel{
		"odd": &k.odd, "turn": &k.turn, "untangle": &k.untangle, "untangle line": &k.untangleLine, "multiply": &k.multiply,
		"load rows": &k.load.rows, "load columns": &k.load.columns, "load reals": &k.load.reals,
		"store rows": &k.store.rows, "store columns": &k.store.columns, "store reals": &k.store.reals,
	} {
		if vector := find(name); vector != nil {
			*slot = vector
		}
	}
	stored, _ := allKernels.LoadOrStore(f, k)
	return stored.(*kernels)
}

// set writes complex number i of an array.
func (k *kernels) set(data []byte, i int, z complex128) {
	if k.size == 4 {
		nd.As[complex64](data)[i] = complex64(z)
	} else {
		nd.As[complex128](data)[i] = z
	}
}

// get reads it.
func (k *kernels) get(data []byte, i int) complex128 {
	if k.size == 4 {
		return complex128(nd.As[complex64](data)[i])
	}
	return nd.As[complex128](data)[i]
}

// table has so many complex numbers.
func (k *kernels) table(n int, at func(i int) complex128) []byte {
	data := nd.Aligned(n * 2 * k.size)
	for i := range n {
		k.set(data, i, at(i))
	}
	return data
}

func pointerTo[T any](items []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(items)) }
