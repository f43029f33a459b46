package random

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

//go:generate go run -C ../asmgen ./random

// task is a kernel's work. A kernel does what whole vectors can, and leaves in n
// the number of elements that remain for Go.
type task struct {
	out, bits unsafe.Pointer
	n         int
	size      int // of an element of out
	key       [2]uint64
	counter   uint64
	widths    *float64
}

func wordsByVectors(out []uint64, key [2]uint64, counter uint64) (done int) {
	t := task{out: unsafe.Pointer(unsafe.SliceData(out)), n: len(out), key: key, counter: counter}
	vectorWords(isa.Current(), &t)
	return len(out) - t.n
}

func conversion[T float32 | float64](out []T, bits []uint64) task {
	_ = out[len(bits)-1]
	return task{out: unsafe.Pointer(&out[0]), bits: unsafe.Pointer(&bits[0]), n: len(bits), size: int(unsafe.Sizeof(out[0]))}
}

func uniformByVectors[T float32 | float64](out []T, bits []uint64) (done int) {
	t := conversion(out, bits)
	vectorUniform(isa.Current(), &t)
	return len(bits) - t.n
}

// insideByVectors stops before the first vector that has a position at the edge of its layer.
func insideByVectors[T float32 | float64](out []T, bits []uint64, z *ziggurat) (done int) {
	t := conversion(out, bits)
	t.widths = &z.width[0]
	vectorInside(isa.Current(), &t)
	return len(bits) - t.n
}
