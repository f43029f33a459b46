package dispatch_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// floodIslands lists the voxels of each island, in the order of their first.
func floodIslands(voxels []int64, shape []int) (islands [][]int) {
	seen := make([]bool, len(voxels))
	for first, label := range voxels {
		if label == 0 || seen[first] {
			continue
		}
		island := []int{first}
		seen[first] = true
		for i := 0; i < len(island); i++ {
			stride := len(voxels)
			for _, length := range shape {
				stride /= length
				for _, step := range []int{-1, 1} {
					along, next := island[i]/stride%length+step, island[i]+step*stride
					if along >= 0 && along < length && !seen[next] && voxels[next] == label {
						seen[next], island = true, append(island, next)
					}
				}
			}
		}
		islands = append(islands, island)
	}
	return islands
}

func sieved(voxels []int64, shape []int, targets []int64, minimum int, onlyLargest bool) []int64 {
	islands, largest := floodIslands(voxels, shape), map[int64][]int{}
	for _, island := range islands {
		if label := voxels[island[0]]; len(island) > len(largest[label]) {
			largest[label] = island
		}
	}
	result := slices.Clone(voxels)
	for _, island := range islands {
		label := voxels[island[0]]
		if (targets == nil || slices.Contains(targets, label)) && (len(island) < minimum || onlyLargest && island[0] != largest[label][0]) {
			for _, i := range island {
				result[i] = 0
			}
		}
	}
	return result
}

// process takes and gives voxels in the order of a file, in which the first of equal islands stays.
func process(t *testing.T, config actors.Config, volume expr.Array, edits ...string) (*tiles.Dense, error) {
	rt := must(actors.Start(config))
	defer rt.Close()
	evaluate := func(a expr.Array) (*tiles.Dense, error) { return rt.Glom(t.Context(), a) }
	plan := must(planOf(must(dispatch.ParseSpec(edited(t, edits...))), "{}", "scan=a mask=b"))
	result, err := plan.Outputs[0].Process(0, volume.T(), evaluate)
	if err != nil {
		return nil, err
	}
	return evaluate(result.T())
}

func TestIslandsAgreeWithAFloodFill(t *testing.T) {
	for seed, tc := range []struct {
		dtype           tiles.DType
		shape           []int
		labels, targets []int64
		operation       string
		minimum         int
		tile            int64
	}{
		{tiles.Uint8, []int{9, 7, 5}, []int64{0, 1, 2, 3}, nil, "KEEP_LARGEST_ISLAND", 1, 0},
		{tiles.Uint8, []int{9, 7, 5}, []int64{0, 1, 2, 3}, nil, "KEEP_LARGEST_ISLAND", 14, 0},
		{tiles.Int16, []int{8, 6, 5}, []int64{0, -4, 7, 3000}, nil, "REMOVE_SMALL_ISLANDS", 3, 512},
		{tiles.Float32, []int{12, 11}, []int64{0, 1, 2}, []int64{1, 9}, "REMOVE_SMALL_ISLANDS", 4, 0},
		{tiles.Uint8, []int{12, 11}, []int64{0, 2, 5, 9}, []int64{0, 2}, "REMOVE_SMALL_ISLANDS", 4, 0},
		{tiles.Uint8, []int{12, 11}, []int64{0, 3}, []int64{3}, "REMOVE_SMALL_ISLANDS", 4, 0},
		{tiles.Bool, []int{6, 6, 6}, []int64{0, 0, 1}, nil, "KEEP_LARGEST_ISLAND", 0, 0},
		{tiles.Uint8, []int{4, 4, 4}, []int64{0}, nil, "KEEP_LARGEST_ISLAND", 1, 0},
		{tiles.Uint16, []int{1, 1, 1}, []int64{5}, nil, "REMOVE_SMALL_ISLANDS", 2, 0},
	} {
		random, voxels := rand.New(rand.NewPCG(uint64(seed), 0)), make([]int64, tiles.Whole(tc.shape...).Size())
		for i := range voxels {
			voxels[i] = tc.labels[random.IntN(len(tc.labels))]
		}
		got, err := process(t, actors.Config{Tile: tc.tile}, expr.FromSlice(voxels, tc.shape...).AsType(tc.dtype),
			"KEEP_LARGEST_ISLAND", tc.operation, `Size": "1"`, fmt.Sprint(`Size": `, tc.minimum),
			`"action"`, fmt.Sprintf(`"targets": %s, "action"`, must(json.Marshal(tc.targets))))
		if err != nil || got.DType() != tc.dtype {
			t.Fatalf("%+v: got %v, %v", tc, got, err)
		}
		targets := slices.Clone(tc.targets)
		for i, position := range targets {
			if targets[i] = 0; int(position)+1 < len(tc.labels) {
				targets[i] = tc.labels[position+1]
			}
		}
		for i, want := range sieved(voxels, tc.shape, targets, tc.minimum, tc.operation == "KEEP_LARGEST_ISLAND") {
			if got.Int64(i) != want {
				t.Fatalf("%+v: voxel %d is %d, want %d", tc, i, got.Int64(i), want)
			}
		}
	}
}

func TestIslandsNeedALabelMap(t *testing.T) {
	_, err := process(t, actors.Config{}, expr.FromSlice([]float32{0, 0.5}, 2))
	wantError(t, err, "Largest island of mask: the volume has the value 0.5")
}

func TestTheLargestIslandNeedsAThousandVoxelsByDefault(t *testing.T) {
	for size, want := range map[int]int64{999: 0, 1000: 1} {
		got := must(process(t, actors.Config{}, expr.FromSlice(slices.Repeat([]uint8{1}, size), size), "MinimumSize", "Other"))
		if got.Int64(0) != want {
			t.Errorf("an island of %d voxels has become %d", size, got.Int64(0))
		}
	}
}

func TestASegmentKeepsItsPositionWhenAStepEmptiesAnother(t *testing.T) {
	rt := must(actors.Start(actors.Config{}))
	defer rt.Close()
	evaluate := func(a expr.Array) (*tiles.Dense, error) { return rt.Glom(t.Context(), a) }
	spec := must(dispatch.ParseSpec(edited(t, `"action"`, `"targets": [1], "action"`, `"post": [`, `"post": [
		{"name": "", "description": "", "status": "required", "operation": "seged", "action": "Islands", "targets": [0], "params": {}},`)))
	mask, volume := must(planOf(spec, "{}", "scan=a mask=b")).Outputs[0], expr.FromSlice([]uint8{3, 0, 5, 5, 0, 5, 8, 8, 0, 8}, 10)
	for step := range mask.Processing() {
		volume = must(rt.Resolve(t.Context(), must(mask.Process(step, volume, evaluate))))
	}
	if got, want := tiles.Values[uint8](must(evaluate(volume))), []uint8{0, 0, 5, 5, 0, 0, 8, 8, 0, 8}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
