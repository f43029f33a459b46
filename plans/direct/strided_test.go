package direct_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// anyLayout is a slice of some other shape of the same size, with its axes in any order. Or else it
// has any strides at all, which may name an element twice.
func anyLayout(rng *rand.Rand, size int) *resident.View {
	v, arbitrary := &resident.View{}, rng.IntN(3) == 0
	for left, stride := size, 1; left > 1; {
		length := 2 + rng.IntN(min(left, 12)-1)
		for left%length != 0 {
			length++
		}
		step := []int{1, 1, 1, 2, 3, -1, -2}[rng.IntN(7)]
		most := (length-1)/max(step, -step) + 1
		count := []int{most, 1 + rng.IntN(most)}[rng.IntN(2)]
		reach := (count - 1) * step
		v.Offset += (rng.IntN(length-max(reach, -reach)) - min(reach, 0)) * stride
		place := rng.IntN(len(v.Shape) + 1)
		v.Shape, v.Strides = slices.Insert(v.Shape, place, count), slices.Insert(v.Strides, place, step*stride)
		left, stride = left/length, stride*length
	}
	for tries := 0; arbitrary && size > 1 && tries < 20; tries++ {
		other := *v
		other.Strides = slices.Clone(v.Strides)
		other.Strides[rng.IntN(len(v.Shape))] = rng.IntN(17) - 8
		if all := placesOf(&other); slices.Min(all) >= 0 && slices.Max(all) < int64(size) {
			*v = other
		}
	}
	return v
}

func placesOf(v *resident.View) []int64 {
	places := []int64{int64(v.Offset)}
	for axis, length := range v.Shape {
		var longer []int64
		for _, place := range places {
			for i := range length {
				longer = append(longer, place+int64(i*v.Strides[axis]))
			}
		}
		places = longer
	}
	return places
}

func TestPartsOfAnyLayout(t *testing.T) {
	e := direct.NewEvaluator(resident.Team{}, limit)
	for seed := range uint64(1500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		shape := make([]int, 1+rng.IntN(3))
		for axis := range shape {
			shape[axis] = []int{1, 2, 3, 4, 6, 10}[rng.IntN(6)]
		}
		base, v := expr.Count(tiles.Int64, shape...), anyLayout(rng, resident.Count(shape))
		evaluate := func(x expr.Array, shape []int) []int64 {
			trace := e.Begin()
			defer trace.End()
			values, err := trace.Values(x)
			if err != nil || !slices.Equal(values[0].Shape(), shape) || seed%10 == 0 && !same(values[0], byJob(t, x)) {
				t.Fatalf("seed %d: layout %+v: %v, %v is not a job's value of shape %v", seed, v, values, err, shape)
			}
			return tiles.Values[int64](values[0])
		}
		places := placesOf(v)
		if got := evaluate(direct.Part(base, v), v.Shape); !slices.Equal(got, places) {
			t.Fatalf("seed %d: layout %+v of %v reads %v, want %v", seed, v, shape, got, places)
		}
		// Element i of the part is -1-i. Where several name one place, any of them may win.
		for place, got := range evaluate(direct.WithPart(base, v, expr.Int(-1).Sub(expr.Count(tiles.Int64, v.Shape...))), shape) {
			if written := slices.Contains(places, int64(place)); written && (got >= 0 || places[-1-got] != int64(place)) || !written && got != int64(place) {
				t.Fatalf("seed %d: layout %+v of %v leaves %d at %d", seed, v, shape, got, place)
			}
		}
	}
}
