package order

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

// splitRun is the argument of the kernels that split whole vectors.
type splitRun struct {
	to, from     unsafe.Pointer
	count, below int
	pivot        int64
}

// networkRun is the argument of the kernel that sorts a few keys.
type networkRun struct {
	to, from unsafe.Pointer
	count    int
}

// mirrorRun is the argument of the kernels that add to whole vectors before and after they mirror them.
type mirrorRun struct {
	to, from      unsafe.Pointer
	count         int
	before, after int64
}

// mirrorVectors returns how many words it has done.
func mirrorVectors[K Key](to, from []K, before, after K) int {
	count := inVectors[K](len(from))
	if count == 0 {
		return 0
	}
	run := mirrorRun{start(to[:count]), start(from), count, int64(before), int64(after)}
	vectorMirror(isa.Current(), sizeOf[K](), &run)
	return count
}

func splitVectors[K Key](to, from []K, pivot K) int {
	run := splitRun{to: start(to), from: start(from), count: len(from), pivot: int64(pivot)}
	vectorSplit(isa.Current(), sizeOf[K](), &run)
	return run.below
}

func sortByNetwork[K Key](to, from []K) {
	if isa.Current() == isa.AVX2 {
		sortByColumns(to, from)
	} else {
		vectorNetwork(isa.AVX512, sizeOf[K](), &networkRun{start(to), start(from), len(from)})
	}
}

// sortByColumns lends its kernel room for whole vectors, since a masked store is slow under AVX2.
func sortByColumns[K Key](to, from []K) {
	var room [fewVectors * 4]int64
	run := networkRun{start(room[:]), start(from), len(from)}
	vectorNetwork(isa.AVX2, sizeOf[K](), &run)
	copy(to, unsafe.Slice((*K)(run.to), len(from)))
}

func start[K Key](keys []K) unsafe.Pointer { return unsafe.Pointer(&keys[0]) }
