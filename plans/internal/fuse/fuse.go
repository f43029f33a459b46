// Package fuse divides a graph of primitives into stages.
//
// It visits each node after all its readers. A node is computed inside the stages
// that read it if that repeats little work and keeps their blocks small. Otherwise
// it is stored by a stage of its own, or by one that it shares with its siblings or its reader.
package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// Options says which kinds of fusion to do.
type Options struct {
	// Maps fuses maps into maps, and Reductions fuses maps into the reductions that read them.
	Maps, Reductions bool
	// Blocks carries blocks through everything else: short reductions, thin products, stencils.
	Blocks bool
	// Siblings lets stages that read the same array share one pass over it.
	Siblings bool
	// Slices computes only the part of an array that is read.
	Slices bool
}

// use is one read of a node by a step.
type use struct {
	stage  *stage.Stage
	reader *stage.Step
	arg    int
	// reach is nil for a fetched argument.
	reach []stage.Reach
}

type fuser struct {
	Options
	limits stage.Limits
	facts  map[*graph.Node]*facts
	stages []*stage.Stage
	// frontier has, for each stage, the large nodes that it reads and does not compute.
	frontier map[*stage.Stage]map[*graph.Node]bool
}

// Stages fuses the graph below roots, and returns the output that stores each root.
func Stages(roots []*graph.Node, limits stage.Limits, options Options) []*stage.Output {
	f := &fuser{Options: options, limits: limits, frontier: map[*stage.Stage]map[*graph.Node]bool{}}
	order := graph.Sorted(roots...)
	f.study(order, roots)
	if f.Siblings {
		f.findSiblings(order)
	}
	for _, n := range slices.Backward(order) {
		f.place(n)
	}
	for _, s := range f.stages {
		slices.Reverse(s.Steps)
	}
	outputs := make([]*stage.Output, len(roots))
	for i, root := range roots {
		outputs[i] = f.facts[root].output
	}
	return outputs
}

// place decides where a node is computed, once all its uses are known.
func (f *fuser) place(n *graph.Node) {
	about := f.facts[n]
	classes := classify(about.uses)
	if !about.stored && f.canInline(n, classes) {
		for _, c := range classes {
			f.inline(n, c)
		}
		return
	}
	if f.storeInPassing(n, classes) {
		return
	}
	about.output = f.store(n, classes)
	for _, c := range classes {
		picked := !slices.ContainsFunc(c.uses, func(u use) bool { return u.arg != 0 || !u.reader.Node.Piecewise })
		c.bind(&stage.Step{Node: n, From: about.output, Reach: c.reach, Picked: picked})
	}
}

// inline has a class's stage compute n.
func (f *fuser) inline(n *graph.Node, c *class) *stage.Step {
	step := &stage.Step{Node: n, Reach: widened(n, c.reach)}
	c.bind(step)
	delete(f.frontier[c.stage], n)
	f.readArgs(c.stage, step)
	return step
}

// readArgs records a computed step's uses of its arguments.
func (f *fuser) readArgs(s *stage.Stage, step *stage.Step) {
	n := step.Node
	step.Args = make([]*stage.Step, len(n.Args))
	for i, arg := range n.Args {
		u := use{stage: s, reader: step, arg: i}
		if !n.IsFetched(i) {
			u.reach = stage.Through(step.Reach, n.Reads[i])
		}
		f.facts[arg].uses = append(f.facts[arg].uses, u)
		if f.isLarge(arg) {
			f.frontier[s][arg] = true
		}
	}
}

func (f *fuser) isLarge(n *graph.Node) bool { return n.Bytes() > f.limits.Row() }

// widened is the reach that n computes when its readers need a given one.
func widened(n *graph.Node, reach []stage.Reach) []stage.Reach {
	reach = slices.Clone(reach)
	for axis, length := range n.Space {
		if n.IsWhole(axis) {
			reach[axis] = stage.Reach{Hi: float64(length)}
		}
	}
	return reach
}

// class is uses by one stage that need nearly the same region, and so share a step.
type class struct {
	stage *stage.Stage
	reach []stage.Reach
	uses  []use
	// alone marks a use whose region cannot be compared with another's.
	alone bool
}

func classify(uses []use) []*class {
	var classes []*class
	open := map[*stage.Stage][]*class{}
	for _, u := range uses {
		alone := u.reader.Node.IsIrregular(u.arg)
		i := slices.IndexFunc(open[u.stage], func(c *class) bool { return !alone && c.admit(u) })
		if i >= 0 {
			continue
		}
		c := &class{stage: u.stage, reach: u.reach, uses: []use{u}, alone: alone}
		if classes = append(classes, c); !alone {
			open[u.stage] = append(open[u.stage], c)
		}
	}
	return classes
}

// admit adds a use whose region moves with the class's and lies close to it.
func (c *class) admit(u use) bool {
	const gap = 16
	for axis, mine := range c.reach {
		theirs := u.reach[axis]
		if !slices.Equal(mine.Steps, theirs.Steps) || max(mine.Lo, theirs.Lo)-min(mine.Hi, theirs.Hi) > gap {
			return false
		}
	}
	for axis, theirs := range u.reach {
		c.reach[axis].Lo, c.reach[axis].Hi = min(c.reach[axis].Lo, theirs.Lo), max(c.reach[axis].Hi, theirs.Hi)
		c.reach[axis].Rough = c.reach[axis].Rough || theirs.Rough
	}
	c.uses = append(c.uses, u)
	return true
}

// bind adds the step that serves the class to its stage.
func (c *class) bind(step *stage.Step) {
	if step.Reach == nil {
		step.Reach = make([]stage.Reach, step.Node.Rank())
	}
	c.stage.Steps = append(c.stage.Steps, step)
	readers := make([]*stage.Step, len(c.uses))
	for i, u := range c.uses {
		u.reader.Args[u.arg], readers[i] = step, u.reader
	}
	step.FindPatch(c.stage.Domain, readers)
}
