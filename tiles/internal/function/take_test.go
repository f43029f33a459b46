package function

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// gridOf cuts a packed array of three axes at random, and lists the pieces in any order.
func gridOf(rng *rand.Rand, x nd.View) []Piece {
	pieces := []Piece{{View: x, At: make([]int, 3)}}
	for axis, length := range x.Shape {
		whole := pieces
		pieces = nil
		for at := 0; at < length; {
			n := min(1+rng.IntN(length), 1+rng.IntN(length), length-at)
			for _, p := range whole {
				p.At, p.View.Shape = slices.Clone(p.At), slices.Clone(p.View.Shape)
				p.At[axis], p.View.Shape[axis] = at, n
				p.View.Offset += at * x.Strides[axis]
				pieces = append(pieces, p)
			}
			at += n
		}
	}
	rng.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	return pieces
}

func TestTakeRowsFromAnyGrid(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		shape := []int{1 + rng.IntN(200), 1 + rng.IntN(4), 1 + rng.IntN(6)}
		values := make([]int32, nd.Count(shape))
		for i := range values {
			values[i] = int32(i)
		}
		lo, region := make([]int, 3), make([]int, 3)
		for axis, length := range shape {
			lo[axis] = rng.IntN(length)
			region[axis] = 1 + rng.IntN(length-lo[axis])
		}
		positions := make([]int64, 1+rng.IntN(600))
		for i := range positions {
			positions[i] = int64(lo[0] + rng.IntN(region[0]))
		}
		out := make([]int32, len(positions)*region[1]*region[2])
		b := &Block{
			Out:    nd.Packed(nd.Int32, nd.BytesOf(out), len(positions), region[1], region[2]),
			Args:   []nd.View{{Shape: region}, nd.Packed(nd.Int64, nd.BytesOf(positions), len(positions), 1, 1)},
			ArgsAt: [][]int{lo, {0, 0, 0}},
			Pieces: gridOf(rng, nd.Packed(nd.Int32, nd.BytesOf(values), shape...)),
		}
		take, err := bindTakeRows(Spec{Out: Array{DType: nd.Int32}, Args: make([]Array, 2)})
		if err != nil {
			t.Fatal(err)
		}
		if err := take.Run(b); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for i, got := range out {
			row, j, k := int(positions[i/region[2]/region[1]]), lo[1]+i/region[2]%region[1], lo[2]+i%region[2]
			if want := (row*shape[1]+j)*shape[2] + k; int(got) != want {
				t.Fatalf("seed %d: element %d is %d, want %d", seed, i, got, want)
			}
		}
		positions[0] = int64(lo[0] + region[0])
		if err := take.Run(b); !errors.Is(err, nd.ErrIndex) {
			t.Fatalf("seed %d: a row beyond the region gave %v", seed, err)
		}
	}
}
