package ops

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/calls"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// A selection of a few runs of rows from a large array is a join of slices, or of parts of
// the files behind it. It then reads only those rows, where a gather would pass over all the array
// for each group of a loop.
const (
	mostSlices, mostPieces = 1024, 64 << 10
	// So many slices take as long to plan, and so many reads to start, as a tile takes to read.
	slicesPerTile, readsPerTile = 32, 512
	// An array is large from tilesInLarge up, and a row is worth a read from shortestRow bytes.
	tilesInLarge, shortestRow = 4, 512
	// mostSteps bounds the nodes that a selection is pushed through.
	mostSteps = 32
	// mostListed bounds the positions or flags that are looked at for that.
	mostListed = 1 << 20
)

// mayTakeRuns reports whether it is worth a look at the positions or flags that pick along an axis.
func mayTakeRuns(e graph.Expander, x, picks *Node, axis int) bool {
	return picks.Size() <= mostListed && x.Bytes() > tilesInLarge*e.TileBytes() &&
		graph.Count(x.Shape[axis+1:])*x.DType.Size() >= min(shortestRow, e.TileBytes()/2)
}

// listed is picks as a constant, which spares its other readers from computing it again.
func listed(e graph.Expander, picks *Node) (*Node, *tiles.Dense) {
	values := calls.Value(e, picks)
	return graph.FromDense(values), values
}

// A run is adjacent indices.
type run struct{ first, count int }

func withIndex(runs []run, index int) []run {
	if last := len(runs) - 1; last >= 0 && runs[last].first+runs[last].count == index {
		runs[last].count++
		return runs
	}
	return append(runs, run{index, 1})
}

func runsAt(positions *tiles.Dense) (runs []run) {
	for _, position := range tiles.Values[int64](positions) {
		runs = withIndex(runs, int(position))
	}
	return runs
}

func runsWhere(flags *tiles.Dense) (runs []run) {
	for i, flag := range tiles.Values[bool](flags) {
		if flag {
			runs = withIndex(runs, i)
		}
	}
	return runs
}

// takeRuns joins runs of an axis. It is nil if they are none, or too many.
func takeRuns(e graph.Expander, x *Node, runs []run, axis int) *Node {
	reads, tilesInX := len(runs)*graph.Count(x.Shape[:axis]), x.Bytes()/e.TileBytes()
	if len(runs) == 0 || reads > tilesInX*readsPerTile {
		return nil
	}
	p := &pushdown{Expander: e, steps: mostSteps}
	for _, r := range runs {
		p.count += r.count
	}
	if p.count <= x.Shape[axis] && len(runs) <= mostPieces {
		if rows := p.take(x, runs, axis); rows != nil {
			return rows
		}
	}
	// A pass over x is little beside a result that is larger still.
	if !areFew(e, x, runs) || p.count > x.Shape[axis] && len(runs) > slicesPerTile {
		return nil
	}
	return Concatenate(slicesOf(x, runs, axis), axis)
}

// areFew reports whether a slice for each run costs less than a pass over x.
func areFew(e graph.Expander, x *Node, runs []run) bool {
	return len(runs) <= min(mostSlices, x.Bytes()/e.TileBytes()*slicesPerTile)
}

// putRuns lays successive parts of values over the runs of an axis at which a mask is true. A later
// pick of other rows then looks through to x. It is nil if the runs are too many.
func putRuns(e graph.Expander, x, mask, values *Node, axis int) *Node {
	if !mayTakeRuns(e, x, mask, axis) {
		return nil
	}
	runs := runsWhere(calls.Value(e, mask))
	if !areFew(e, x, runs) {
		return nil
	}
	corner, done := make([]int, x.Rank()), 0
	parts := []graph.Part{{Node: x, At: corner}}
	for _, r := range runs {
		parts = append(parts, graph.Part{Node: Range(values, axis, done, done+r.count), At: calls.With(corner, axis, r.first)})
		done += r.count
	}
	return graph.Assemble("assign", x.Shape, parts...)
}

func slicesOf(x *Node, runs []run, axis int) []*Node {
	parts := make([]*Node, len(runs))
	for i, r := range runs {
		parts[i] = graph.Slice(x, axis, r.first, 1, r.count)
	}
	return parts
}

// A pushdown takes runs, of count indices in all, from the files behind some elementwise steps.
type pushdown struct {
	graph.Expander
	count, steps int
}

func isPlainFile(x *Node) bool {
	return x.Source != nil && x.Source.Path() != "" && x.Source.Chunk() == nil && !x.ColumnMajor
}

func isElementwise(x *Node) bool {
	return x.IsView() || x.Op.GetMap() != nil && x.Tile == nil && x.Cuts == nil && !x.Stored && !x.Checkpoint
}

// PicksFromFiles reports whether n is a selection of rows that will not compute its argument i, but go to the files behind that.
func PicksFromFiles(n *Node, i, tileBytes int) bool {
	if n.Expansion == nil || len(n.Args) != 2 || n.Args[i].Bytes() <= tilesInLarge*tileBytes {
		return false
	}
	x, picks, row := n.Args[i], n.Args[1-i], 0
	switch {
	case n.Name == "index" && i == 1:
		row = x.Size() / max(picks.Size(), 1)
	case n.Name == "take" && i == 0 && n.Size() <= x.Size()/8:
		row = n.Size() / max(picks.Size(), 1)
	}
	steps := mostSteps
	var restsOnFiles func(x *Node) bool
	restsOnFiles = func(x *Node) bool {
		steps--
		return x.Bytes() <= tileBytes || isPlainFile(x) ||
			steps > 0 && isElementwise(x) && !slices.ContainsFunc(x.Args, func(arg *Node) bool { return !restsOnFiles(arg) })
	}
	return row*x.DType.Size() >= shortestRow && picks.Size() <= mostListed && restsOnFiles(x)
}

// GroupPicked takes x[labels == label] apart, if x is large and that would pass over it. Otherwise x is nil.
func GroupPicked(n *Node, tileBytes int) (x, labels *Node, label *tiles.Dense) {
	if n.Name != "index" || n.Expansion == nil || len(n.Args) != 2 || n.Args[1].Bytes() <= tilesInLarge*tileBytes || PicksFromFiles(n, 1, tileBytes) {
		return nil, nil, nil
	}
	step, operands := operandsOf(n.Args[0])
	if step != n.Args[0] || instruction(step) != "equal" {
		return nil, nil, nil
	}
	for i, arg := range step.Args {
		if labels = operands[1-i]; arg.IsConst() && arg.DType == labels.DType && strings.ContainsRune("iuf", rune(arg.DType.Kind())) {
			return n.Args[1], labels, arg.Constant()
		}
	}
	return nil, nil, nil
}

// take is nil if x rests on a large array that is not a plain file.
func (p *pushdown) take(x *Node, runs []run, axis int) *Node {
	switch p.steps--; {
	case x.Bytes() <= p.TileBytes():
		var positions []int
		for _, r := range runs {
			positions = append(positions, interval(r.first, r.first+r.count)...)
		}
		return TakeWithin(x, Ints(positions), axis)
	case isPlainFile(x):
		return joinAlike(series{len(runs), func(i int) *Node { return graph.Slice(x, axis, runs[i].first, 1, runs[i].count) }}, axis)
	case p.steps > 0 && isElementwise(x):
		return p.takeFromArguments(x, runs, axis)
	}
	return nil
}

func (p *pushdown) takeFromArguments(x *Node, runs []run, axis int) *Node {
	taken := *x
	taken.Shape, taken.Reads, taken.Annotation = calls.With(x.Shape, axis, p.count), slices.Clone(x.Reads), nil
	taken.Space, taken.Args = taken.Shape, slices.Clone(x.Args)
	for i, spans := range x.Reads {
		for own, span := range spans {
			if !slices.ContainsFunc(span.Terms, func(t graph.Term) bool { return t.Axis == axis }) {
				continue
			}
			if len(span.Terms) > 1 || span.Terms[0].Step != 1 {
				return nil
			}
			shifted := slices.Clone(runs)
			for j := range shifted {
				shifted[j].first += span.Lo
			}
			if taken.Args[i] = p.take(taken.Args[i], shifted, own); taken.Args[i] == nil {
				return nil
			}
			taken.Reads[i] = calls.With(taken.Reads[i], own, graph.Along(axis))
		}
	}
	taken.Deepen()
	return &taken
}
