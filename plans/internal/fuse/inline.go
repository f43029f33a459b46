package fuse

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
	"github.com/troupe-array/troupe/tiles"
)

const (
	maxSteps = 256
	// maxFrontier bounds the large arrays that one task reads.
	maxFrontier = 8
	// A node that costs no more than this for an element is computed again rather than stored.
	cheapCost = 8
	// typicalBlock is the number of elements in a block, for weighing halos.
	typicalBlock = 16 << 10
)

// canInline reports whether every class of n's uses should compute it for itself.
func (f *fuser) canInline(n *graph.Node, classes []*class) bool {
	if n.IsConst() || n.Op.GetLiteral() != nil {
		return true
	}
	if n.IsView() {
		return !slices.ContainsFunc(classes, func(c *class) bool { return f.readsAcross(n, c) })
	}
	if len(classes) > 1 && !f.isCheapToRepeat(n, classes) {
		return false
	}
	for _, c := range classes {
		if !f.isAllowed(n, c) || !f.hasRoom(n, c.stage) || f.repeatsWork(n, c) || isRedoneWhole(n, c) || f.needsTooMuch(n, c) {
			return false
		}
	}
	return true
}

// readsAcross reports whether the least that a block needs of a view is spread over several tiles
// of its argument, as a column of a reshaped vector is. Each block would have to join them all.
func (f *fuser) readsAcross(view *graph.Node, c *class) bool {
	unit, arg := slices.Repeat([]int{1}, len(c.stage.Domain)), view.Args[0]
	spread := stage.Volume(stage.Through(c.reach, view.Reads[0]), unit, arg.Shape)
	return spread*float64(arg.DType.Size()) > float64(min(2*f.limits.Tile, f.limits.Task)) && spread > 4*stage.Volume(c.reach, unit, view.Shape)
}

func (f *fuser) isCheapToRepeat(n *graph.Node, classes []*class) bool {
	const maxRepeats = 4
	about := f.facts[n]
	if isReadByRanks(n, classes) {
		return true
	}
	if len(classes) > 2 && isReadInPieces(n, classes) {
		return true
	}
	if len(n.Args) == 0 {
		// A large file or generated array is passed over twice rather than held.
		var stages []*stage.Stage
		for _, c := range classes {
			if !slices.Contains(stages, c.stage) {
				if stages = append(stages, c.stage); len(stages) > 2 {
					return about.cost <= 1 && n.Source == nil
				}
			}
		}
		return f.isLarge(n) || n.Source == nil
	}
	if about.bytes == 0 && len(classes) == 2 && f.isLarge(n) {
		return about.cost <= 8*cheapCost
	}
	return len(classes) <= maxRepeats && about.cost <= cheapCost && about.bytes <= 2*float64(n.DType.Size()) ||
		len(classes) <= 2*maxRepeats && f.beatsSpilling(n)
}

// beatsSpilling reports whether n is a little elementwise work on an array so large that whatever else is stored would spill.
func (f *fuser) beatsSpilling(n *graph.Node) bool {
	const mostCost, mostInputs = 4 * cheapCost, 2
	cost, inputs, largest := 0.0, 0, 0
	seen := map[*graph.Node]bool{n: true}
	for queue := []*graph.Node{n}; len(queue) > 0 && cost <= mostCost; queue = queue[1:] {
		switch x := queue[0]; {
		case x.Size() < n.Size()/8 || x.IsConst():
		case f.facts[x].stored || x.Source != nil:
			inputs, largest = inputs+1, max(largest, x.Bytes())
		case x.Op.GetMap() == nil && !x.IsView():
			return false
		default:
			cost += max(x.Cost, 1)
			for _, arg := range x.Args {
				if !seen[arg] {
					seen[arg], queue = true, append(queue, arg)
				}
			}
		}
	}
	return cost <= mostCost && inputs <= mostInputs && largest > f.limits.Task && n.Size() > f.limits.Task/8
}

// isReadInPieces reports whether many uses each read a little of n, so that to serve them one by one repeats little.
func isReadInPieces(n *graph.Node, classes []*class) bool {
	const pieceShare, fewest = 8, 4
	mostPasses := 1.25
	if n.Source != nil {
		mostPasses = 4
	}
	total, pieces := 0.0, 0
	for _, c := range classes {
		lo, hi := demand(n, []*class{c})
		size := float64(tiles.Extent{Lo: lo, Hi: hi}.Size())
		if total += size; size*pieceShare <= float64(n.Size()) {
			pieces++
		}
	}
	return pieces > fewest && len(classes)-pieces <= 2 && total <= mostPasses*float64(n.Size())
}

// isAllowed reports whether the passes that are on can fuse n into all the class's readers.
func (f *fuser) isAllowed(n *graph.Node, c *class) bool {
	elementwise := n.Op.GetMap() != nil || len(n.Args) == 0
	for _, u := range c.uses {
		allowed := f.Blocks
		switch reader := u.reader.Node; {
		case !elementwise:
		case reader.Op.GetMap() != nil || reader.Op.GetView() != nil:
			allowed = f.Maps
		case reader.Op.GetReduce() != nil:
			allowed = f.Reductions
		}
		if !allowed {
			return false
		}
	}
	return f.Slices || !isPartOf(n, []*class{c})
}

func (f *fuser) hasRoom(n *graph.Node, s *stage.Stage) bool {
	added := 0
	for i, arg := range n.Args {
		if f.isLarge(arg) && !f.frontier[s][arg] && !slices.Contains(n.Args[:i], arg) {
			added++
		}
	}
	return len(s.Steps) < maxSteps && (added <= 1 || len(f.frontier[s])-1+added <= maxFrontier)
}

// repeatsWork reports whether neighbouring blocks would compute much of n again: because
// n is broadcast along axes too long to keep whole, or because its halo has grown wide.
func (f *fuser) repeatsWork(n *graph.Node, c *class) bool {
	domain := c.stage.Domain
	repeats := 1.0
	for axis, length := range domain {
		if !slices.ContainsFunc(c.reach, func(r stage.Reach) bool { return r.Step(axis) != 0 }) {
			repeats *= float64(length)
		}
	}
	if repeats > 1 && repeats*8 > float64(f.limits.Row()) {
		return f.facts[n].cost > 1 || len(n.Args) > 0 || n.Source != nil
	}
	block, overlap := f.typicalBlock(domain), 1.0
	for axis, r := range c.reach {
		if advance := r.Advance(block); advance > 0 {
			overlap *= max(r.Length(block, n.Shape[axis])/max(advance, 1), 1)
		}
	}
	if n.Cost > 4*cheapCost {
		return overlap > 1.1
	}
	return overlap > 1.4
}

// isRedoneWhole reports whether each block of a much larger stage would compute all of a costly n, such as a factorisation.
func isRedoneWhole(n *graph.Node, c *class) bool {
	const costly, larger = 64 << 10, 64
	return float64(n.Size())*n.Cost > costly && graph.Count(c.stage.Domain) > larger*n.Size() &&
		!slices.ContainsFunc(widened(n, c.reach), func(r stage.Reach) bool { return r.Lead() >= 0 })
}

// typicalBlock is a block with equal sides, as far as the domain allows.
func (f *fuser) typicalBlock(domain []int) []int {
	elements := float64(min(typicalBlock, max(f.limits.Tile/8, 1)))
	axes := stage.Axes(len(domain))
	slices.SortStableFunc(axes, func(a, b int) int { return domain[a] - domain[b] })
	block := make([]int, len(domain))
	for i, axis := range axes {
		block[axis] = max(min(int(math.Pow(elements, 1/float64(len(axes)-i))), domain[axis]), 1)
		elements /= float64(block[axis])
	}
	return block
}

// needsTooMuch reports whether even the smallest block would need a large region of n or of an argument.
func (f *fuser) needsTooMuch(n *graph.Node, c *class) bool {
	unit := slices.Repeat([]int{1}, len(c.stage.Domain))
	tooLarge := func(x *graph.Node, reach []stage.Reach) bool {
		return stage.Volume(reach, unit, x.Shape)*float64(x.DType.Size()) > float64(max(f.limits.Operand(), 8))
	}
	reach := widened(n, c.reach)
	for i, arg := range n.Args {
		if !n.IsFetched(i) && tooLarge(arg, stage.Through(reach, n.Reads[i])) {
			return true
		}
	}
	return tooLarge(n, reach) || c.stage.OneBlock && f.crowdsTile(n, c, reach)
}

// crowdsTile reports whether n would take much of a task whose block is a whole tile of a fixed size, as a wider temporary may.
func (f *fuser) crowdsTile(n *graph.Node, c *class, reach []stage.Reach) bool {
	tile := make([]int, len(c.stage.Fixed))
	for axis, length := range c.stage.Fixed {
		tile[axis] = max(length, 1)
	}
	return stage.Volume(reach, tile, n.Shape)*float64(n.DType.Size()) > float64(f.limits.Task)/3
}
