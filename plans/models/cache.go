package models

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/neural"
	"github.com/troupe-array/troupe/plans/shard"
	"github.com/troupe-array/troupe/tiles"
)

// PageTokens is the length of a page of the key/value cache.
//
// Seam: for package generate.
const PageTokens = tiles.PageSlots

// A rank's cache for one attention block is two arrays: its full pages, with room
// for more, and those that the last pass wrote to. A pass makes only the second anew.
const (
	fullPages = "full pages"
	openPages = "open pages"
)

// Turn moves the open pages that have been filled to the full ones. Its numbers count slots.
//
// Seam: for package generate.
type Turn struct {
	// Settled are in the full pages, and Filled in the whole cache. Room is what the full pages are to hold.
	Settled, Filled, Room int
}

// Blocks divides a cache by attention block. Turning one at a time, a caller never holds the cache twice.
//
// Seam: for package generate.
func Blocks(cache shard.Held) (blocks []shard.Held) {
	byModule := map[string]shard.Held{}
	for slot, pages := range cache {
		module := strings.TrimSuffix(strings.TrimSuffix(slot.Name, openPages), fullPages)
		if byModule[module] == nil {
			byModule[module] = shard.Held{}
		}
		byModule[module][slot] = pages
	}
	for _, module := range slices.Sorted(maps.Keys(byModule)) {
		blocks = append(blocks, byModule[module])
	}
	return blocks
}

// Of gives the arrays that replace those of a cache. The last open page stays open, even if only to be written over.
func (t Turn) Of(plan *shard.Plan, cache shard.Held) shard.Held {
	turned := shard.Held{}
	for slot, open := range cache {
		module, isOpen := strings.CutSuffix(slot.Name, openPages)
		if !isOpen {
			continue
		}
		fullSlot, last := shard.Slot{Rank: slot.Rank, Name: module + fullPages}, open.Index(expr.Whole(), expr.Whole(), expr.Range(-1, expr.Omitted))
		turned[slot] = plan.On(slot.Rank, neural.Paged(last))
		turned[fullSlot] = plan.On(slot.Rank, neural.Settle(cache[fullSlot], open, t.Settled/PageTokens, (t.Filled-t.Settled)/PageTokens, t.Room/PageTokens))
	}
	return turned
}

// TurnedSlots lists the slots that a [Turn] gives for a cache, in order.
//
// Seam: for package generate.
func TurnedSlots(cache shard.Held) []shard.Slot {
	turned := maps.Clone(cache)
	for slot := range cache {
		turned[shard.Slot{Rank: slot.Rank, Name: strings.Replace(slot.Name, openPages, fullPages, 1)}] = expr.Array{}
	}
	return turned.Slots()
}
