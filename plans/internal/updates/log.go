// Package updates carries the updates that users' functions emit to the tiles of their target.
//
// Each task writes its updates to a log of int64 words. A log begins with a header: its
// length, and the box that bounds its updates. Each update follows as a box and its
// elements. The headers tell a planner how long the logs are, and which of them each tile
// of the target must merge.
package updates

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/troupe-array/troupe/tiles"
)

// Target is the array that updates are for.
type Target struct {
	DType tiles.DType
	Shape []int
}

// Merger sets out to old values changed by an update. All three have one shape.
type Merger func(out, old, update *tiles.Dense) error

// HeaderWords is the length of a log without updates.
func (t Target) HeaderWords() int { return 1 + 2*len(t.Shape) }

// Log collects one task's updates.
type Log struct {
	target  Target
	combine Merger
	words   []int64
	// known has the place in words of each region's elements, if updates are combined.
	known map[string]int
}

// NewLog starts a log. Unless combine is nil, it merges the updates of one region.
func NewLog(target Target, combine Merger) *Log {
	return &Log{target: target, combine: combine, words: make([]int64, target.HeaderWords()), known: map[string]int{}}
}

// Add copies an update, which has the region's number of elements.
func (l *Log) Add(region tiles.Extent, data *tiles.Dense) error {
	if err := l.target.check(region, data); err != nil || data.Size() == 0 {
		return err
	}
	if l.combine != nil {
		var key []byte
		for _, bound := range slices.Concat(region.Lo, region.Hi) {
			key = binary.AppendUvarint(key, uint64(bound))
		}
		if at, ok := l.known[string(key)]; ok {
			return mergeInto(l.target.elements(l.words[at:], data.Size()), data.Bytes(), l.combine)
		}
		l.known[string(key)] = len(l.words) + 2*len(region.Lo)
	}
	l.widen(region)
	for _, bound := range slices.Concat(region.Lo, region.Hi) {
		l.words = append(l.words, int64(bound))
	}
	at := len(l.words)
	l.words = append(l.words, make([]int64, l.target.wordsFor(region))...)
	copy(l.target.elements(l.words[at:], data.Size()).Bytes(), data.Bytes())
	return nil
}

// widen makes the header's box hold a region.
func (l *Log) widen(region tiles.Extent) {
	first := len(l.words) == l.target.HeaderWords()
	lo, hi := l.words[1:], l.words[1+len(region.Lo):]
	for axis := range region.Lo {
		if first || int64(region.Lo[axis]) < lo[axis] {
			lo[axis] = int64(region.Lo[axis])
		}
		hi[axis] = max(hi[axis], int64(region.Hi[axis]))
	}
}

// Words is the whole log.
func (l *Log) Words() []int64 {
	l.words[0] = int64(len(l.words))
	return l.words
}

// Holds reports whether a region lies inside a shape.
func Holds(shape []int, region tiles.Extent) bool {
	if len(region.Lo) != len(shape) || len(region.Hi) != len(shape) {
		return false
	}
	for axis, length := range shape {
		if region.Lo[axis] < 0 || region.Lo[axis] > region.Hi[axis] || region.Hi[axis] > length {
			return false
		}
	}
	return true
}

func (t Target) check(region tiles.Extent, data *tiles.Dense) error {
	switch {
	case !Holds(t.Shape, region):
		return fmt.Errorf("%w: the update from %v to %v is outside the target's shape %v", tiles.ErrIndex, region.Lo, region.Hi, t.Shape)
	case data == nil:
		return fmt.Errorf("%w: the update of %v has no data", tiles.ErrValue, region)
	case data.DType() != t.DType:
		return fmt.Errorf("%w: the update of %v is %v, but the target is %v", tiles.ErrType, region, data.DType(), t.DType)
	case data.Size() != region.Size():
		return fmt.Errorf("%w: the update of %v has %d elements, not %d", tiles.ErrValue, region, data.Size(), region.Size())
	}
	return nil
}

func (t Target) wordsFor(region tiles.Extent) int { return (region.Size()*t.DType.Size() + 7) / 8 }

// elements views the start of some words as an array of the target's dtype.
func (t Target) elements(words []int64, shape ...int) *tiles.Dense {
	return tiles.WrapBytes(t.DType, tiles.Wrap(words, len(words)).Bytes(), shape...)
}

// box reads a box from the start of some words.
func (t Target) box(words []int64) tiles.Extent {
	rank := len(t.Shape)
	bounds := make([]int, 2*rank)
	for i := range bounds {
		bounds[i] = int(words[i])
	}
	return tiles.Extent{Lo: bounds[:rank], Hi: bounds[rank:]}
}

// all yields the updates of a log, in order.
func (t Target) all(log []int64) iter.Seq2[tiles.Extent, *tiles.Dense] {
	return func(yield func(tiles.Extent, *tiles.Dense) bool) {
		for rest := log[t.HeaderWords():log[0]]; len(rest) > 0; {
			region := t.box(rest)
			rest = rest[2*len(t.Shape):]
			if !yield(region, t.elements(rest, region.Shape()...)) {
				return
			}
			rest = rest[t.wordsFor(region):]
		}
	}
}

// mergeInto changes a vector by an update of its dtype and length.
func mergeInto(values *tiles.Dense, update []byte, merge Merger) error {
	merged := tiles.NewDense(values.DType(), values.Size())
	err := merge(merged, values, tiles.WrapBytes(values.DType(), update, values.Size()))
	copy(values.Bytes(), merged.Bytes())
	return err
}
