package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

// shortWork is the most that a stage may cost and still be joined, where a mesh has one rank.
// Several ranks keep the threads busy between them, so each may join stages twice as long.
const shortWork = 1.2e6

// isReadByRanks reports whether n is a file, perhaps converted, of which ranks keep parts. Each then reads its own.
func isReadByRanks(n *graph.Node, classes []*class) bool {
	if n.Op.GetMap() != nil && len(n.Args) == 1 {
		n = n.Args[0]
	}
	return n.Source != nil && !slices.ContainsFunc(classes, func(c *class) bool { return c.stage.Outputs[0].Step.Node.Site == nil })
}

// JoinRanks makes one task of each run of short stages that one rank of a mesh computes from one
// collective up to the next. A step of decoding is a long chain of them, each shorter than the actors' work for it.
func JoinRanks(roots []*stage.Output, limits stage.Limits) {
	type run struct{ rank, level int }
	runOf, members := map[*stage.Stage]run{}, map[run][]*stage.Stage{}
	var runs []run
	// A stage's level counts the stages below it that are in no run of its rank, so no path leaves a run and returns.
	levels, order := map[*stage.Stage]int{}, stage.Sorted(roots)
	for _, s := range order {
		s.Locate()
		for _, step := range s.Steps {
			if step.From == nil || step.From.Stage.Kept != nil {
				continue
			}
			level := levels[step.From.Stage]
			if theirs, joins := runOf[step.From.Stage]; !joins || theirs.rank != int(s.Site.GetRank()) || isCollective(s) {
				level++
			}
			levels[s] = max(levels[s], level)
		}
		if r := (run{int(s.Site.GetRank()), levels[s]}); canJoin(s) && !(isCollective(s) && slices.ContainsFunc(members[r], isCollective)) {
			if members[r] == nil {
				runs = append(runs, r)
			}
			runOf[s], members[r] = r, append(members[r], s)
		}
	}
	if runs == nil || limits.Strict {
		return
	}
	wanted := map[*stage.Output]bool{}
	for _, out := range roots {
		wanted[out] = true
	}
	for _, s := range order {
		mine, joins := runOf[s]
		for _, step := range s.Steps {
			if step.From != nil && (!joins || runOf[step.From.Stage] != mine) {
				wanted[step.From] = true
			}
		}
	}
	for _, r := range runs {
		if len(members[r]) > 1 && bytesOf(members[r]) <= limits.Task/2 {
			join(members[r], wanted)
		}
	}
}

func isCollective(s *stage.Stage) bool { return s.Site.GetCollective() != "" }

func canJoin(s *stage.Stage) bool {
	if s.Site == nil || s.Kept != nil {
		return false
	}
	for _, step := range s.Steps {
		n := step.Node
		bound := n.Tile != nil || n.Cuts != nil || n.Checkpoint || slices.Contains(n.Fetched, true) || n.Op.GetFileWrite() != nil
		if step.From == nil && (bound || n.Source != nil && n.Source.Path() != "") || step.Sink != nil && step.Sink.Origin != nil {
			return false
		}
	}
	return s.TaskWork(s.Domain) <= shortWork*float64(min(s.Site.GetRanks(), 2))
}

// bytesOf bounds the memory of a task that computes all the stages.
func bytesOf(stages []*stage.Stage) (bytes int) {
	for _, s := range stages {
		for _, step := range s.Steps {
			if step.From != nil || !step.Node.IsView() {
				bytes += step.Node.Bytes()
			}
		}
	}
	return bytes
}

// join moves the stages' steps, each once, and their wanted outputs to a new stage that computes them whole.
func join(stages []*stage.Stage, wanted map[*stage.Output]bool) {
	joined := stage.New(nil)
	joined.Site = stages[max(slices.IndexFunc(stages, isCollective), 0)].Site
	moved, read := map[*graph.Node]*stage.Step{}, map[*stage.Step]bool{}
	add := func(n *graph.Node, from *stage.Output, args []*stage.Step) *stage.Step {
		step := &stage.Step{Node: n, From: from}
		for _, length := range step.Shape() {
			step.Reach = append(step.Reach, stage.Reach{Hi: float64(length)})
		}
		for _, arg := range args {
			step.Args, read[moved[arg.Node]] = append(step.Args, moved[arg.Node]), true
		}
		joined.Steps = append(joined.Steps, step)
		return step
	}
	for _, s := range stages {
		for _, step := range s.Steps {
			if moved[step.Node] == nil {
				moved[step.Node] = add(step.Node, step.From, step.Args)
			}
		}
		joined.Outputs = append(joined.Outputs, s.Outputs...)
	}
	joined.Outputs = slices.DeleteFunc(joined.Outputs, func(out *stage.Output) bool { return !wanted[out] })
	for _, out := range joined.Outputs {
		step := moved[out.Step.Node]
		if read[step] && step.Node.Reduced != nil {
			// A reduction that is stored cannot be read by its own stage, so a copy is stored.
			step = add(graph.Hinted(step.Node.Name, step.Node, graph.Hints{Stored: true}), nil, []*stage.Step{step})
		}
		out.Stage, out.Step, out.Axes, step.Sink = joined, step, nil, out
	}
}
