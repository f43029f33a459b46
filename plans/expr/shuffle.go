package expr

import (
	"fmt"
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/plans/internal/updates"
	"github.com/troupe-array/troupe/tiles"
)

// Shuffle runs a function on each tile of x, and is the target after the updates that they emit. The function
// may fetch any other region of x too. The tiles are those of [Array.Retile], if x comes from it.
func Shuffle(x Array, fn Func, target Target) Array {
	target = target.own()
	return op("shuffle", fn, target).on(x, func(x *node) *node {
		cut := tilingOf(x)
		return target.filled("shuffle", fmt.Sprint(cut), fn, []*node{ops.Strong(x)}, func(e graph.Expander, x []*node) tasks {
			var t tasks
			t.overTiles(x[0], cut.tile(e))
			t.Fetches, t.args = true, append(t.args, graph.Arg{Node: x[0], Fetched: true})
			return t
		})
	})
}

// OuterProduct runs a function on each pair of a tile of a and a tile of b, and is the target after
// the updates that they emit. The tiles are those of [Array.Retile], for an array that comes from it.
func OuterProduct(a, b Array, fn Func, target Target) Array {
	target = target.own()
	return op("outer_product", fn, target).pair(a, b, func(x, y *node) *node {
		cuts, both := []tiling{tilingOf(x), tilingOf(y)}, []*node{ops.Strong(x), ops.Strong(y)}
		return target.filled("outer_product", fmt.Sprint(cuts), fn, both, func(e graph.Expander, both []*node) tasks {
			var t tasks
			for i, cut := range cuts {
				tile := cut.tile(e)
				if cut.chosen == nil && len(tile) > 0 {
					// A value for each pair of rows should fill one tile.
					tile[0] = min(tile[0], max(int(math.Sqrt(float64(e.TileBytes()/target.DType.Size()))), 1))
				}
				t.overTiles(both[i], tile)
			}
			return t
		})
	})
}

// overTiles multiplies the tasks by the tiles of one more source.
func (t *tasks) overTiles(x *node, tile []int) {
	spans := make([]graph.Span, x.Rank())
	for axis, length := range tile {
		spans[axis] = graph.Window(len(t.grid)+axis, length, 0, length)
	}
	t.Sources++
	t.grid, t.args = append(t.grid, updates.Counts(x.Shape, tile)...), append(t.args, graph.Arg{Node: x, Spans: spans})
}

// emitting is the run of a function that writes a log of updates. Its first arguments are the sources.
type emitting struct {
	Target  updates.Target
	Combine funcRef
	Sources int
	// Fetches says that the argument after the sources is the first of them again, to be fetched.
	Fetches bool
	// Listed names the sources that are fetched. The argument after the sources has their regions.
	Listed []int
	// Origin is a Loop's first index.
	Origin []int
}

func (m *emitting) run(c *tiles.Call, fn taskFunc) error {
	var combine updates.Merger
	if m.Combine.Name != "" {
		combine = taskFunc(m.Combine.run).merge
	}
	t := &Task{Args: c.Args[:m.Sources], ArgsAt: c.ArgsAt[:m.Sources], Index: slices.Clone(m.Origin), log: updates.NewLog(m.Target, combine)}
	for axis := range t.Index {
		t.Index[axis] += c.At.Lo[axis]
	}
	if m.Fetches {
		t.fetch = func(region tiles.Extent) (*tiles.Dense, error) { return c.Fetch(m.Sources, region) }
	}
	if err := m.fetchListed(c); err != nil {
		return err
	}
	if err := fn.call(t); err != nil {
		return t.failure(err)
	}
	out, log := tiles.Values[int64](c.Out), t.log.Words()
	if copy(out, log) < len(log) && len(out) > m.Target.HeaderWords() {
		return t.failure(fmt.Errorf("%w: it emitted more than the first time; it must give the same updates each time", tiles.ErrValue))
	}
	return nil
}
