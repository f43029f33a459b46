package function

import "github.com/troupe-array/troupe/tiles/internal/nd"

// Routing deals each row of a matrix of int64 positions into buckets. An axis whose length is Ints[0] has chunks of Ints[1].
// Bucket c takes, in order, the positions whose chunk is c, modulo Ints[3]. It has room for Ints[2] of them.
// Positions outside the axis go nowhere. Regions hold whole rows.

// bindBucketSizes gives each row the size of its fullest bucket.
func bindBucketSizes(spec Spec) (Func, error) {
	return bindRouting(spec, func(out, slots []int64, room int) {
		out[0] = 0
		for _, slot := range slots {
			out[0] = max(out[0], slot%int64(room)+1)
		}
	})
}

// bindSlots gives each position its place among the buckets of its row, or 0 if it has none.
func bindSlots(spec Spec) (Func, error) {
	return bindRouting(spec, func(out, slots []int64, _ int) {
		for i, slot := range slots {
			out[i] = max(slot, 0)
		}
	})
}

// bindBuckets gives each place among a row's buckets the index of the position that it holds, or -1.
func bindBuckets(spec Spec) (Func, error) {
	return bindRouting(spec, func(out, slots []int64, _ int) {
		for i := range out {
			out[i] = -1
		}
		for i, slot := range slots {
			if slot >= 0 {
				out[slot] = int64(i)
			}
		}
	})
}

func bindRouting(spec Spec, finish func(out, slots []int64, room int)) (Func, error) {
	if err := spec.check(1, 4); err != nil {
		return Func{}, err
	}
	length, chunk, room := spec.param(0), spec.param(1), spec.param(2)
	buckets, batch := spec.param(3), spec.Args[0].Shape[1]
	return Func{
		Scratch: func(*Block) int { return 8 * (buckets + batch) },
		Run: func(b *Block) error {
			next, slots := nd.As[int64](b.Scratch)[:buckets], nd.As[int64](b.Scratch)[buckets:][:batch]
			out, in := nd.As[int64](b.Out.Bytes()), &b.Args[0]
			positions, width := nd.As[int64](in.Data), len(out)/b.Out.Shape[0]
			for row := range b.Out.Shape[0] {
				for c := range next {
					next[c] = int64(c * room)
				}
				for i := range slots {
					slots[i] = -1
					if p := int(positions[in.Offset+row*in.Strides[0]+i*in.Strides[1]]); uint(p) < uint(length) {
						c := p / chunk
						if c >= buckets {
							c %= buckets
						}
						slots[i] = next[c]
						next[c]++
					}
				}
				finish(out[row*width:][:width], slots, room)
			}
			return nil
		},
	}, nil
}
