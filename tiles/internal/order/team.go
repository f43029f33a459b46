package order

// Team calls run, perhaps on several threads, for ranges that cover the items, each of at least grain.
// It lets idle threads help with a long sort. A nil team is the calling thread alone.
type Team func(items, grain int, run func(lo, hi int))

const (
	// sharedKeys take long enough to sort that another thread is worth asking.
	sharedKeys = 1 << 13
	// sharedLevels of splits make enough ranges to keep threads equally busy.
	sharedLevels = 6
)

// SortWith is [Sort] with a team's help.
func SortWith[K Key](t Team, keys, spare []K) {
	if t == nil || len(keys) < 4*sharedKeys {
		Sort(keys, spare)
		return
	}
	ranges := []keyRange[K]{newRange(keys, spare)}
	for level := 0; level < sharedLevels && len(keys)>>level >= sharedKeys; level++ {
		halves := make([]keyRange[K], 2*len(ranges))
		t(len(ranges), 1, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				if halves[2*i] = ranges[i]; len(ranges[i].keys) > few {
					halves[2*i], halves[2*i+1] = ranges[i].split()
				}
			}
		})
		ranges = halves
	}
	t(len(ranges), 1, func(lo, hi int) {
		for _, r := range ranges[lo:hi] {
			r.sort()
		}
	})
}
