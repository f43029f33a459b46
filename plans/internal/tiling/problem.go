package tiling

import (
	"math"
	"slices"

	"github.com/troupe-array/troupe/plans/internal/stage"
)

const (
	maxOptions = 8
	// remoteCost is the cost of a byte of another task's tile, and retileCost that of one that changes grid in steps.
	remoteCost = 0.25
	retileCost = 20
)

// problem is the stages, and the tiles among which each may choose.
type problem struct {
	limits  stage.Limits
	options []*options
	index   map[*stage.Stage]int
}

type options struct {
	*fitter
	tiles [][]int
	// free is set if the stage has more than one task, and may choose their shape.
	free bool
}

func (o *options) add(tile []int) {
	if len(o.tiles) < maxOptions && !slices.ContainsFunc(o.tiles, func(t []int) bool { return slices.Equal(t, tile) }) {
		o.tiles = append(o.tiles, tile)
	}
}

func newProblem(stages []*stage.Stage, limits stage.Limits) *problem {
	p := &problem{limits: limits, index: make(map[*stage.Stage]int, len(stages))}
	for i, s := range stages {
		o := &options{fitter: newFitter(s, limits)}
		o.add(o.from(s.Domain))
		o.free = !slices.Equal(o.tiles[0], whole(s))
		p.options, p.index[s] = append(p.options, o), i
		if o.free {
			p.matchInputs(o)
		}
	}
	for _, o := range slices.Backward(p.options) {
		p.offerToInputs(o)
		if axes := stage.Axes(len(o.Domain)); o.free && len(axes) > 1 {
			o.add(o.inOrder(axes))
			slices.Reverse(axes)
			o.add(o.inOrder(axes))
		}
	}
	return p
}

// inputs yields a stage's reads that move with its tasks, and the options of the stages that they read.
func (p *problem) inputs(s *stage.Stage) func(func(*stage.Step, *options) bool) {
	return func(yield func(*stage.Step, *options) bool) {
		for _, step := range s.Steps {
			if step.From != nil && step.Moves() && !yield(step, p.options[p.index[step.From.Stage]]) {
				return
			}
		}
	}
}

// matchInputs adds the tiles with which a task reads one tile of an input.
func (p *problem) matchInputs(o *options) {
	var tried [][]int // a stage may have hundreds of inputs that are alike
	for step, from := range p.inputs(o.Stage) {
		for _, theirs := range from.tiles[:min(len(from.tiles), 2)] {
			tile, shape := slices.Clone(o.Domain), step.From.TileShape(theirs)
			for axis, r := range step.Reach {
				if lead := r.Lead(); lead >= 0 && shape[axis] < step.From.Step.Node.Shape[axis] {
					tile[lead] = min(tile[lead], int(math.Ceil(float64(shape[axis])/math.Abs(r.Step(lead)))))
				}
			}
			if len(o.tiles) < maxOptions/2 && !slices.Equal(tile, o.Domain) && !slices.ContainsFunc(tried, func(t []int) bool { return slices.Equal(t, tile) }) {
				tried = append(tried, tile)
				o.add(o.from(tile))
				o.addTaller(tile)
			}
		}
	}
}

// addTaller adds a tile that spans several of a given one along a reduced axis, if that one's partial results are large.
func (o *options) addTaller(tile []int) {
	const taller, fewRows = 4, 32
	for _, out := range o.Outputs {
		for i, axis := range out.Axes {
			if n := out.Step.Node; n.Op.GetReduce() != nil && slices.Contains(n.Reduced, axis) && tile[i] < min(o.Domain[i], fewRows) {
				tall := slices.Clone(tile)
				tall[i] *= taller
				o.add(o.from(tall))
				return
			}
		}
	}
}

// offerToInputs adds, to the stages that o reads, the tiles that are just what one of o's tasks reads.
func (p *problem) offerToInputs(o *options) {
	for step, from := range p.inputs(o.Stage) {
		for _, mine := range o.tiles[:min(len(o.tiles), 2)] {
			if !from.free || len(from.tiles) >= maxOptions-2 {
				break
			}
			tile := slices.Clone(from.Domain)
			for i, axis := range step.From.Axes {
				if advance := step.Reach[axis].Advance(mine); advance > 0 && step.Node.Shape[axis] > 1 {
					if tile[i] = int(math.Ceil(advance)); advance < 1 { // many tasks read one chunk
						tile[i] = max(int(step.Reach[axis].Length(mine, step.Node.Shape[axis])), 1)
					}
				}
			}
			from.add(from.from(tile))
		}
	}
}

// costs tabulates the cost of each option, and of each pair of options along an edge.
func (p *problem) costs() *network {
	n := &network{}
	for i, o := range p.options {
		n.sizes = append(n.sizes, len(o.tiles))
		if len(o.tiles) > 1 {
			own := &factor{variables: []int{i}}
			for _, tile := range o.tiles {
				// A tile that could not be made to fit is the last resort.
				own.costs = append(own.costs, o.cost(tile)*(1+4*o.excess(tile)))
			}
			n.factors = append(n.factors, own)
		}
		for step, from := range p.inputs(o.Stage) {
			if len(o.tiles) > 1 || len(from.tiles) > 1 {
				n.factors = append(n.factors, p.edge(o, step, from))
			}
		}
	}
	return n
}

func (p *problem) edge(o *options, step *stage.Step, from *options) *factor {
	f := &factor{variables: []int{p.index[from.Stage], p.index[o.Stage]}}
	room := inputRoom(o.Stage, p.limits)
	for _, theirs := range from.tiles {
		shape := step.From.TileShape(theirs)
		for _, mine := range o.tiles {
			cost := remoteCost * step.Touched(mine, shape) * share(o.Domain, mine)
			if needsRetile(step, mine, shape, room) {
				cost = retileCost * float64(step.From.Step.Node.Bytes())
			}
			f.costs = append(f.costs, cost)
		}
	}
	return f
}
