package disk

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOnlyUnusedSlabsAreGivenBackAndEachOnce(t *testing.T) {
	type stretch struct{ offset, size int64 }
	for seed := range uint64(50) {
		rng, s := rand.New(rand.NewPCG(seed, 1)), &segment{}
		var live []stretch
		freed := map[int64]bool{}
		for turn := 0; turn < 200 || len(live) > 0; turn++ {
			if turn < 200 && (len(live) == 0 || rng.IntN(3) > 0) {
				size := []int64{0, slabBytes / 2, rng.Int64N(slabBytes / 4), rng.Int64N(3 * slabBytes)}[rng.IntN(4)]
				live = append(live, stretch{s.append(size), size})
				continue
			}
			i := rng.IntN(len(live))
			from, to := s.leave(live[i].offset, live[i].size)
			live = slices.Delete(live, i, i+1)
			for at := from; at < to; at += slabBytes {
				inUse := slices.ContainsFunc(live, func(e stretch) bool { return e.offset < at+slabBytes && at < e.offset+e.size })
				if inUse || freed[at] || at+slabBytes > s.size {
					t.Fatalf("seed %d: the slab at %d was given back wrongly", seed, at)
				}
				freed[at] = true
			}
		}
		if want := s.size / slabBytes; int64(len(freed)) != want {
			t.Errorf("seed %d: %d slabs were given back, want %d", seed, len(freed), want)
		}
	}
}
