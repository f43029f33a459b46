package fuse

import (
	"slices"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/stage"
)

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
	type run struct{ rank, level, part int }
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
		if r := (run{rank: int(s.Site.GetRank()), level: levels[s]}); canJoin(s, limits) && !(isCollective(s) && slices.ContainsFunc(members[r], isCollective)) {
			if members[r] == nil {
				runs = append(runs, r)
			}
			runOf[s], members[r] = r, append(members[r], s)
		}
	}
	if runs == nil || limits.Strict {
		return
	}
	var parts [][]*stage.Stage
	for _, r := range runs {
		for rest := members[r]; len(rest) > 0; r.part++ {
			part := rest[:firstCut(rest, limits.Task/2)]
			for _, s := range part {
				runOf[s] = r
			}
			parts, rest = append(parts, part), rest[len(part):]
		}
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
	for _, part := range parts {
		if len(part) > 1 || !isShort(part[0]) {
			join(part, wanted)
		}
	}
}

// firstCut is how many stages of a run to join first. It cuts where the fewest values cross,
// so that like layers give like tasks, which then share their compiled steps.
func firstCut(stages []*stage.Stage, limit int) int {
	fitting, bytes := 0, 0
	for ; fitting < len(stages); fitting++ {
		if bytes += bytesOf(stages[fitting]); bytes > limit {
			break
		}
	}
	if fitting == len(stages) || fitting == 0 {
		return max(fitting, 1)
	}
	lastReader := map[*stage.Stage]int{}
	for i, s := range stages[:min(2*fitting, len(stages))] {
		for _, step := range s.Steps {
			if step.From != nil {
				lastReader[step.From.Stage] = i
			}
		}
	}
	best, fewest := fitting, len(stages)
	for cut := fitting; 2*cut > fitting; cut-- {
		crossing := 0
		for _, s := range stages[:cut] {
			if lastReader[s] >= cut {
				crossing++
			}
		}
		if crossing < fewest {
			best, fewest = cut, crossing
		}
	}
	return best
}

func isCollective(s *stage.Stage) bool { return s.Site.GetCollective() != "" }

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
