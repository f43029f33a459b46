package updates

import (
	"iter"
	"slices"

	"github.com/troupe-array/troupe/tiles"
)

// Tile is one rectangle of a target, while updates are merged into it.
type Tile struct {
	At tiles.Extent
	// State has two planes of At's shape: the values, and then marks whose first byte says that a value was written.
	State *tiles.Dense
}

// Merge applies the parts of a log's updates that lie in a tile. An element
// takes its first update as it is, and so it does the later ones if merge is nil.
func (t Target) Merge(tile Tile, log []int64, merge Merger) error {
	size := t.DType.Size()
	values, marks := tile.State.Bytes()[:tile.At.Size()*size], tile.State.Bytes()[tile.At.Size()*size:]
	for region, data := range t.all(log) {
		both := region.Intersect(tile.At)
		if both.Size() == 0 {
			continue
		}
		row := size
		if last := len(both.Lo) - 1; last >= 0 {
			row *= both.Hi[last] - both.Lo[last]
			both.Hi[last] = both.Lo[last] + 1
		}
		for index := range Indices(both) {
			to, from := offset(tile.At, index)*size, offset(region, index)*size
			if err := t.mergeRow(values[to:][:row], marks[to:][:row], data.Bytes()[from:][:row], merge); err != nil {
				return err
			}
		}
	}
	return nil
}

// mergeRow takes each run of written, or of unwritten, elements at once.
func (t Target) mergeRow(values, marks, update []byte, merge Merger) error {
	size := t.DType.Size()
	for len(values) > 0 {
		run, written := 0, marks[0]
		for ; run < len(marks) && marks[run] == written; run += size {
			marks[run] = 1
		}
		if written == 0 || merge == nil {
			copy(values, update[:run])
		} else if err := mergeInto(tiles.WrapBytes(t.DType, values, run/size), update, merge); err != nil {
			return err
		}
		values, marks, update = values[run:], marks[run:], update[run:]
	}
	return nil
}

// offset is the row-major position of an index within a box.
func offset(box tiles.Extent, index []int) int {
	at := 0
	for axis, i := range index {
		at = at*(box.Hi[axis]-box.Lo[axis]) + i - box.Lo[axis]
	}
	return at
}

// Indices yields every index of a box in row-major order, in one slice that it reuses.
func Indices(box tiles.Extent) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		index := slices.Clone(box.Lo)
		for range box.Size() {
			if !yield(index) {
				return
			}
			for axis := len(index) - 1; axis >= 0; axis-- {
				if index[axis]++; index[axis] < box.Hi[axis] {
					break
				}
				index[axis] = box.Lo[axis]
			}
		}
	}
}
