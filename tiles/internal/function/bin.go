package function

import (
	"sort"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindBin finds the bin of each float64 among ascending edges, or -1. Only the last bin includes its upper edge.
func bindBin(spec Spec) (Func, error) {
	return Func{
		Scratch: func(b *Block) int { return byteLen(b.Args[1]) },
		Run: func(b *Block) error {
			values, edges := rowMajor(b.Args[0], b.Out.Bytes()), rowMajor(b.Args[1], b.Scratch)
			findBins(nd.As[int64](b.Out.Bytes()), nd.As[float64](values), nd.As[float64](edges))
			return nil
		},
	}, spec.check(2, 0)
}

// findBins guesses that the bins are equally wide, and searches only where the guess is wrong.
func findBins(out []int64, values, edges []float64) {
	bins := len(edges) - 1
	lo, hi := edges[0], edges[bins]
	scale := float64(bins) / (hi - lo)
	for i, v := range values {
		bin := -1
		if v >= lo && v <= hi {
			bin = int((v - lo) * scale)
			if bin < 0 || bin >= bins || v < edges[bin] || v >= edges[bin+1] {
				bin = sort.Search(bins, func(j int) bool { return edges[j] > v }) - 1
			}
		}
		out[i] = int64(bin)
	}
}
