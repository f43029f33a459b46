package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/updates"
	"github.com/troupe-array/troupe/tiles"
)

// Target describes an array that is made of the updates that tasks give to [Task.Emit].
// An element takes its first update as it is, and is zero if it gets none.
//
// Nobody knows where updates go until the tasks have run, so they run
// twice: once to plan the merging, and once for the values.
type Target struct {
	DType tiles.DType
	Shape []int
	// Tile, if set, is the shape of the array's tiles.
	Tile []int
	// Combine, if set, merges one task's updates of one and the same region before they are sent.
	Combine Func
	// Reduce, if set, merges each later update into an element's value, in the row-major order
	// of the tasks. Without it the last update wins. Like Combine, it gets two vectors.
	Reduce Func
}

// mostLogs bounds the fan-in of merging, where logs are short.
const mostLogs = 256

// lastWins stands in for a Target's Reduce. Its tasks merge without calling it.
var lastWins = RegisterCombiner("troupe.replace", "1", func(_, update uint8) uint8 { return update })

// tasks is a grid of runs of one function, which emit updates.
type tasks struct {
	emitting
	grid []int
	// args are read by spans over the grid's axes.
	args []graph.Arg
}

// own is t with slices that the user cannot change.
func (t Target) own() Target {
	t.Shape, t.Tile = slices.Clone(t.Shape), slices.Clone(t.Tile)
	return t
}

// filled is the target after the tasks that plan makes of the sources.
func (t Target) filled(name, params string, fn Func, sources []*node, plan func(e graph.Expander, sources []*node) tasks) *node {
	fn.check()
	graph.Check(errors.Join(t.Combine.err, t.Reduce.err))
	zeros := ops.Zeros(t.DType, t.Shape)
	cut := tilingOf(zeros)
	if t.Tile != nil {
		cut = tilingOf(ops.Retile(zeros, t.Tile))
	}
	if zeros.Size() == 0 {
		return zeros
	}
	params = fmt.Sprint(params, fn.ref, t)
	filled := graph.Composite(name, params, t.DType, t.Shape, sources, func(e graph.Expander, sources []*node) *node {
		return t.merged(e, fn, plan(e, sources), cut.tile(e))
	})
	if t.Tile != nil {
		return ops.Retile(filled, t.Tile)
	}
	return filled
}

// logs has a log of the given length for each task.
func (t tasks) logs(fn Func, words int) *node {
	tile := append(slices.Repeat([]int{1}, len(t.grid)), words)
	return fn.node(use{Emit: &t.emitting}, tiles.Int64, append(slices.Clip(t.grid), words), exactly(tile), t.args...)
}

// merged takes the logs in rounds, so that no task reads more of them than it may.
func (t Target) merged(e graph.Expander, fn Func, work tasks, tile []int) *node {
	if graph.Count(work.grid) == 0 {
		return ops.Zeros(t.DType, t.Shape)
	}
	work.Target, work.Combine = updates.Target{DType: t.DType, Shape: t.Shape}, t.Combine.ref
	schedule := work.Target.Schedule(tiles.Values[int64](e.Values(work.logs(fn, work.Target.HeaderWords()))[0]), tile)
	if schedule.LogWords == 0 {
		return ops.Zeros(t.DType, t.Shape)
	}
	logs := work.logs(fn, schedule.LogWords)
	merge, reduce := &merging{Target: work.Target, Logs: logs.Shape}, t.Reduce
	if reduce.ref.Name == "" {
		merge.Replace, reduce = true, lastWins
	}
	state := ops.Zeros(t.DType, append([]int{2}, t.Shape...))
	for _, round := range schedule.Rounds(min(max(e.TaskBytes()/16/schedule.LogWords, 2), mostLogs)) {
		spans := graph.All(round.Shape())
		for axis, length := range tile {
			spans[axis] = graph.Along(axis + 1)
			spans[axis].Divisor = length
		}
		state = reduce.node(use{Merge: merge}, t.DType, state.Shape, exactly(append([]int{2}, tile...)),
			graph.Arg{Node: state, Spans: graph.Same(state.Rank())},
			graph.Arg{Node: graph.FromDense(round), Spans: spans},
			graph.Arg{Node: logs, Fetched: true})
	}
	return graph.Reshape(ops.Range(state, 0, 0, 1), t.Shape)
}

// merging is one round of a target's merging. Its arguments are the state so far, the tasks to take, and the logs.
type merging struct {
	Target updates.Target
	// Logs is the shape of the logs: the grid of tasks, and a log's length.
	Logs    []int
	Replace bool
}

func (m *merging) run(c *tiles.Call, fn taskFunc) error {
	var logs [][]int64
	var missing error
	// Every log is asked for before the first is needed, so that the task starts again only once.
	for _, task := range tiles.Values[int64](c.Args[1]) {
		if task == updates.NoLog {
			break
		}
		if log, err := c.Fetch(2, m.logOf(int(task))); err != nil {
			missing = err
		} else {
			logs = append(logs, tiles.Values[int64](log))
		}
	}
	if missing != nil {
		return missing
	}
	var merge updates.Merger
	if !m.Replace {
		merge = fn.merge
	}
	copy(c.Out.Bytes(), c.Args[0].Bytes())
	tile := updates.Tile{At: tiles.Extent{Lo: c.At.Lo[1:], Hi: c.At.Hi[1:]}, State: c.Out}
	for _, log := range logs {
		if err := m.Target.Merge(tile, log, merge); err != nil {
			return err
		}
	}
	return nil
}

// logOf is where the log of a task lies.
func (m *merging) logOf(task int) tiles.Extent {
	at := tiles.Whole(m.Logs...)
	for axis := len(m.Logs) - 2; axis >= 0; axis-- {
		at.Lo[axis], task = task%m.Logs[axis], task/m.Logs[axis]
		at.Hi[axis] = at.Lo[axis] + 1
	}
	return at
}
