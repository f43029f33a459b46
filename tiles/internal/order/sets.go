package order

import "math/bits"

// slotOf spreads keys over some slots. Consecutive keys hardly collide, and the shift brings in a float's high bits.
func slotOf(key uint64, slots int) int {
	slot, _ := bits.Mul64((key^key>>32)*0x9e3779b97f4a7c15, uint64(slots))
	return int(slot)
}

// An Occurrence is a key, how often it occurs, and where it first does. A count of 0 marks a blank.
type Occurrence struct{ Key, Count, First int64 }

// A Census counts distinct keys, as far as it has room.
type Census struct {
	found []Occurrence
	// slots has the place in found of each key, counted from 1.
	slots []int32
}

// SlotsPerKey is how many slots a [Census] takes for each key that it has room for.
const SlotsPerKey = 8

// NewCensus fills room from its start, and leaves the rest blank.
func NewCensus(room []Occurrence, slots []int32) Census {
	clear(room)
	clear(slots)
	return Census{room[:0:len(room)], slots}
}

// Merge counts an earlier census's key, and reports whether there was room.
func (c *Census) Merge(o Occurrence) bool {
	for slot := slotOf(uint64(o.Key), len(c.slots)); ; slot = (slot + 1) % len(c.slots) {
		switch at := c.slots[slot]; {
		case at == 0 && len(c.found) == cap(c.found):
			return false
		case at == 0:
			c.found = append(c.found, o)
			c.slots[slot] = int32(len(c.found))
			return true
		case c.found[at-1].Key == o.Key:
			c.found[at-1].Count += o.Count
			return true
		}
	}
}

// Add is Merge for the keys of consecutive elements, from an index on.
func (c *Census) Add(keys []int64, first int) bool {
	slots, found := c.slots, c.found[:cap(c.found)]
	for i, key := range keys {
		if at := slots[slotOf(uint64(key), len(slots))]; at != 0 && found[at-1].Key == key {
			found[at-1].Count++
		} else if !c.Merge(Occurrence{key, 1, int64(first + i)}) {
			return false
		}
	}
	return true
}

// A Set holds keys from Least to Greatest, both among them. If it has a bit for each key of that range, it is
// a bitmap. Otherwise it is a hash table of their distances from Least, which needs more words than keys.
type Set struct {
	Least, Greatest int64
	Words           []uint64
}

func (s Set) isBitmap() bool { return uint64(s.Greatest-s.Least)/64 < uint64(len(s.Words)) }

// find gives the slot that has a distance, or else the empty one where it would go.
func (s Set) find(distance uint64) int {
	slot := slotOf(distance, len(s.Words))
	for s.Words[slot] != distance && s.Words[slot] != 0 {
		if slot++; slot == len(s.Words) {
			slot = 0
		}
	}
	return slot
}

// Insert adds keys to a set whose words began as 0. It skips those outside the range.
func (s Set) Insert(keys []int64) {
	bitmap := s.isBitmap()
	for _, key := range keys {
		switch distance := uint64(key - s.Least); {
		case distance > uint64(s.Greatest-s.Least):
		case bitmap:
			s.Words[distance/64] |= 1 << (distance % 64)
		default:
			s.Words[s.find(distance)] = distance
		}
	}
}

// Contains sets a flag to 1 for each key that the set has, and else to 0.
func (s Set) Contains(flags []byte, keys []int64) {
	span := uint64(s.Greatest - s.Least)
	if s.isBitmap() {
		for i, key := range keys {
			distance := uint64(key - s.Least)
			inside := distance & -uint64(count(distance <= span))
			flags[i] = byte(s.Words[inside/64]>>(inside%64)) & byte(count(distance <= span))
		}
		return
	}
	// A loop without branches waits for many slots at once, and brings them into the cache.
	for i, key := range keys {
		flags[i] = byte(count(s.Words[slotOf(uint64(key-s.Least), len(s.Words))] != 0) | count(key == s.Least))
	}
	for i, key := range keys {
		if distance := uint64(key - s.Least); flags[i] != 0 && distance != 0 {
			flags[i] = byte(count(s.Words[s.find(distance)] != 0))
		}
	}
}
