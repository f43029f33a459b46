package tiling

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// In the units of package stage.
const (
	// taskCost is the cost of the actors' work for one task.
	taskCost = 60e3
	// A stage is cut into wantedTasks for the sake of threads, unless they would be shorter than shortTask.
	wantedTasks = 16
	shortTask   = 1.5e6
	// longTask bounds the work that a crash or a cancellation loses.
	longTask = 4e9
)

// fitter finds tiles that one stage's limits allow.
type fitter struct {
	*stage.Stage
	limits stage.Limits
	// bounds has the largest size of each step's region, or 0.
	bounds  []float64
	maxWork float64
	product bool
}

func newFitter(s *stage.Stage, limits stage.Limits) *fitter {
	f := &fitter{Stage: s, limits: limits, bounds: make([]float64, len(s.Steps)), product: s.IsLargeProduct()}
	tasks := float64(wantedTasks)
	if f.product {
		// Each task packs its operands anew, so fewer are better.
		tasks /= 2
	}
	// The margin is for what every task repeats.
	f.maxWork = min(max(1.25*s.TaskWork(s.Domain)/tasks, shortTask), longTask)
	if s.Site != nil && slices.ContainsFunc(s.Steps, (*stage.Step).IsFile) {
		// A rank's weights are read once, and then claimed tile by tile for every token.
		f.maxWork = longTask
	}
	for i, step := range s.Steps {
		f.bounds[i] = float64(f.bound(step))
	}
	return f
}

func (f *fitter) bound(step *stage.Step) int {
	l := f.limits
	switch {
	case !step.Moves():
		return 0
	case step.Picked:
		return l.Task / 2
	case f.product && step.Sink == nil && l.Strict:
		return min(16*l.Tile, l.Task/4)
	case f.product && step.Sink == nil:
		return l.Task / 4
	case f.product && !l.Strict:
		return max(min(4*l.Tile, l.Task/8), l.Tile)
	case step.IsFile() && step.Sink == nil && !l.Strict && step.Node.Source != nil:
		// A task that needs whole columns would otherwise read a few elements of each row.
		return max(l.Tile, min(int(step.WellRead(f.Align)), l.Task/2))
	case step.Sink != nil || step.From != nil || step.IsFile() || l.Strict:
		return l.Tile
	case f.OneBlock && f.Outputs[0].Step.IsUsers(): // it is given all of an argument's region at once
		return l.Tile
	}
	return 0
}

func (f *fitter) excess(tile []int) float64 {
	return f.oversize(tile) + over(f.TaskWork(tile), f.maxWork)
}

// oversize is the excess of memory alone.
func (f *fitter) oversize(tile []int) float64 {
	worst := 0.0
	for i, step := range f.Steps {
		if f.bounds[i] > 0 {
			worst += over(step.CoreBytes(tile), f.bounds[i])
		}
	}
	return worst + over(f.held(tile), float64(f.limits.Task)*3/4)
}

// held is what a task reads and stores, of the arrays that its tile bounds.
func (f *fitter) held(tile []int) (bytes float64) {
	for i, step := range f.Steps {
		switch {
		case f.bounds[i] == 0:
		case step.Sink != nil:
			bytes += step.Sink.TileBytes(tile)
		case step.From != nil || step.IsFile():
			bytes += step.Bytes(tile)
		}
	}
	return bytes
}

// cost is the cost of all the stage's tasks, and of combining their partial results.
func (f *fitter) cost(tile []int) float64 {
	if f.Kept != nil {
		return 0
	}
	work := f.TaskWork(tile)
	for _, out := range f.Outputs {
		if out.IsSplit(tile) {
			work += 3 * stage.ByteCost * out.TileBytes(tile)
		}
	}
	return work*share(f.Domain, tile) + taskCost*f.Tasks(tile)
}

func (f *fitter) halved(axis, length int) int {
	const panel = 64
	switch {
	case f.Fixed[axis] > 0:
		return length
	case f.Site != nil && !f.product && f.Align[axis] == 1 && length > panel:
		// A rank's next stage waits for the longest task.
		return calls.CeilDiv(length, 32) * 16
	case f.product && f.Align[axis] == 1 && length > 4*panel:
		// There are few tasks, so they should be equal.
		return calls.CeilDiv(length, 2*panel) * panel
	}
	return halvedToPower(length, f.Align[axis])
}

func (f *fitter) shrinker() shrinker { return shrinker{f.excess, f.cost, f.halved} }

// from is the cheapest tile that fits and is no larger than a given one.
func (f *fitter) from(tile []int) []int {
	tile = slices.Clone(tile)
	for axis, largest := range whole(f.Stage) {
		if f.Fixed[axis] > 0 {
			tile[axis] = largest
		}
		tile[axis] = min(calls.CeilDiv(max(tile[axis], 1), f.Align[axis])*f.Align[axis], largest)
	}
	return f.fitted(tile)
}

// inOrder is the tile that fits when the axes are cut in a given order.
func (f *fitter) inOrder(axes []int) []int {
	return f.fitted(f.shrinker().inOrder(whole(f.Stage), axes))
}

// fitted cuts a tile. The first cut of short rows can add more work than it saves memory, but must be made if a task is too large.
func (f *fitter) fitted(tile []int) []int {
	if tile = f.shrinker().cheapest(tile); f.held(tile) > float64(f.limits.Task) {
		return shrinker{f.oversize, f.cost, f.halved}.cheapest(tile)
	}
	return tile
}

// chooseBlock finds the cheapest part of a tile whose live values fit in the cache.
func chooseBlock(s *stage.Stage, limits stage.Limits) []int {
	block := slices.Clone(s.Tile)
	if s.OneBlock || s.IsLargeProduct() {
		return block
	}
	cache := stage.BlockBytes
	if s.IsSumOfMaps() && !s.JoinsTiles() {
		cache *= 4 // It reads nothing twice, so its blocks are bounded only for the sake of its scratch memory.
	}
	live, room := stage.NewLiveness(s), float64(min(cache, limits.Task/4))
	// What even the smallest block needs, such as a small operand, must not squeeze out the rest.
	smallest := make([]int, len(block))
	for axis := range smallest {
		smallest[axis] = min(s.Align[axis], block[axis])
	}
	room = max(room, 1.5*live.Peak(smallest))
	return shrinker{
		excess: func(box []int) float64 { return over(live.Peak(box), room) },
		cost:   func(box []int) float64 { return s.BlockWork(box) * share(s.Tile, box) },
		halved: func(axis, length int) int { return halvedToPower(length, s.Align[axis]) },
	}.cheapest(block)
}
