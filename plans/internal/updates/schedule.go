package updates

import (
	"slices"

	"github.com/troupe-array/troupe/tiles"
)

// NoLog fills the places of a round that a tile does not need.
const NoLog = -1

// Schedule says which logs each tile of a target merges.
type Schedule struct {
	// LogWords is the length of the longest log.
	LogWords int
	// counts is the number of tiles along each axis.
	counts []int
	// logs has the tasks whose updates may reach each tile, in order.
	logs [][]int64
}

// Counts is the number of tiles along each axis of a shape.
func Counts(shape, tile []int) []int {
	counts := make([]int, len(shape))
	for axis, length := range shape {
		counts[axis] = (length + tile[axis] - 1) / tile[axis]
	}
	return counts
}

// Schedule reads the headers of all the logs, for a target with tiles of the given shape.
func (t Target) Schedule(headers []int64, tile []int) Schedule {
	s := Schedule{counts: Counts(t.Shape, tile)}
	grid := tiles.Whole(s.counts...)
	s.logs = make([][]int64, grid.Size())
	task := int64(0)
	for header := range slices.Chunk(headers, t.HeaderWords()) {
		if words := int(header[0]); words > len(header) {
			s.LogWords = max(s.LogWords, words)
			box := t.box(header[1:])
			for axis, length := range tile {
				box.Lo[axis], box.Hi[axis] = box.Lo[axis]/length, (box.Hi[axis]+length-1)/length
			}
			for index := range Indices(box) {
				at := offset(grid, index)
				s.logs[at] = append(s.logs[at], task)
			}
		}
		task++
	}
	return s
}

// Rounds divides the merging so that a tile reads at most fanIn logs at a time.
// A round has the axes of the grid of tiles, and a last one that lists tasks.
func (s Schedule) Rounds(fanIn int) []*tiles.Dense {
	most := 0
	for _, logs := range s.logs {
		most = max(most, len(logs))
	}
	var rounds []*tiles.Dense
	for done := 0; done < most; done += fanIn {
		width := min(fanIn, most-done)
		tasks := slices.Repeat([]int64{NoLog}, len(s.logs)*width)
		for at, logs := range s.logs {
			copy(tasks[at*width:][:width], logs[min(done, len(logs)):])
		}
		rounds = append(rounds, tiles.Wrap(tasks, append(slices.Clip(s.counts), width)...))
	}
	return rounds
}
