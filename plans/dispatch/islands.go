package dispatch

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

const (
	keepLargest = "KEEP_LARGEST_ISLAND"
	removeSmall = "REMOVE_SMALL_ISLANDS"
	// defaultMinimum is 3D Slicer's size below which an island is small.
	defaultMinimum = 1000
)

// A sieve removes islands: sets of voxels of one label that are joined by their faces.
type sieve struct {
	targets     []int
	minimum     float64
	onlyLargest bool
}

// islands is the [Operation] of 3D Slicer's segment editor that has that name.
func islands(targets []int, params map[string]string) (Transform, error) {
	s := sieve{targets: targets, minimum: defaultMinimum}
	switch params["Operation"] {
	case keepLargest, "":
		s.onlyLargest = true
	case removeSmall:
	default:
		return nil, fmt.Errorf("params.Operation is %q; give %s", params["Operation"], choices([]string{keepLargest, removeSmall}))
	}
	if text, given := params["MinimumSize"]; given {
		var err error
		if s.minimum, err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || s.minimum < 0 || math.IsNaN(s.minimum) {
			return nil, fmt.Errorf("params.MinimumSize is %q; give a number of voxels", text)
		}
	}
	return func(volume expr.Array, evaluate Evaluator) (expr.Array, error) {
		// A volume's file is column-major, so its transpose is read and written in long runs.
		result, err := s.apply(volume.T(), evaluate)
		return result.T(), err
	}, nil
}

// apply searches each label inside its own bounding box, so that many small labels cost about one pass.
func (s sieve) apply(volume expr.Array, evaluate Evaluator) (expr.Array, error) {
	labels, err := labelsIn(volume, evaluate)
	if len(s.targets) > 0 {
		labels = slices.DeleteFunc(labels, func(label int64) bool { return !slices.Contains(s.targets, int(label)) })
	}
	if err != nil || len(labels) == 0 {
		return volume, err
	}
	bounds, err := evaluate(volume.Measure("bounds", volume, expr.FromSlice(labels, len(labels))))
	if err != nil {
		return volume, err
	}
	// lost has, for each axis, the places along it of each label's voxels that go.
	rank := bounds.Size() / len(labels) / 2
	lost, corners := make([][]expr.Array, rank), tiles.Values[int64](bounds)
	for i, label := range labels {
		box, corner := make([]expr.Index, rank), corners[2*i*rank:]
		for axis := range box {
			box[axis] = expr.Range(int(corner[2*axis]), int(corner[2*axis+1]))
		}
		numbered, _ := volume.Index(box...).Eq(expr.Scalar(label)).Label(expr.Array{})
		sizes, err := evaluate(numbered.Ravel().BinCount(expr.Array{}, 1))
		if err != nil {
			return volume, err
		}
		if goes := s.losers(tiles.Values[int64](sizes)); slices.Contains(goes, true) {
			for axis, places := range expr.FromSlice(goes, len(goes)).Take(numbered, 0).Nonzero() {
				lost[axis] = append(lost[axis], places.Add(expr.Scalar(corner[2*axis])))
			}
		}
	}
	if lost[0] == nil {
		return volume, nil
	}
	voxels := make([]expr.Index, rank)
	for axis := range voxels {
		voxels[axis] = expr.Concatenate(0, lost[axis]...)
	}
	return volume.Set(expr.Int(0), voxels...), nil
}

// losers marks the islands that go, given their sizes. Number 0 is all the other voxels.
func (s sieve) losers(sizes []int64) []bool {
	largest := 1 + slices.Index(sizes[1:], slices.Max(sizes[1:]))
	goes := make([]bool, len(sizes))
	for i, size := range sizes {
		goes[i] = i > 0 && (float64(size) < s.minimum || s.onlyLargest && i != largest)
	}
	return goes
}
