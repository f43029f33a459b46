//go:build !noasm

package order

import "github.com/troupe-array/troupe/tiles/internal/isa"

// splitRun is the argument of the kernels that split whole vectors.
type splitRun struct {
	to, from     *int64
	count, below int
	pivot        int64
}

// networkRun is the argument of the kernel that sorts a few keys.
type networkRun struct {
	to, from *int64
	count    int
}

// mirrorRun is the argument of the kernels that add to whole vectors before and after they mirror them.
type mirrorRun struct {
	to, from      *int64
	count         int
	before, after int64
}

// mirrorVectors returns how many words it has done.
func mirrorVectors(to, from []int64, before, after int64) int {
	count := inVectors(len(from))
	switch {
	case count == 0:
	case isa.Current() == isa.AVX512:
		mirror64AVX512(&mirrorRun{&to[:count][0], &from[0], count, before, after})
	default:
		mirror64AVX2(&mirrorRun{&to[:count][0], &from[0], count, before, after})
	}
	return count
}

func splitVectors(to, from []int64, pivot int64) int {
	run := splitRun{to: &to[0], from: &from[0], count: len(from), pivot: pivot}
	if isa.Current() == isa.AVX512 {
		split64AVX512(&run)
	} else {
		split64AVX2(&run)
	}
	return run.below
}

func sortByNetwork(to, from []int64) { networkAVX512(&networkRun{&to[0], &from[0], len(from)}) }

//go:noescape
func mirror64AVX2(args *mirrorRun)

//go:noescape
func mirror64AVX512(args *mirrorRun)

//go:noescape
func split64AVX2(args *splitRun)

//go:noescape
func split64AVX512(args *splitRun)

//go:noescape
func networkAVX512(args *networkRun)
