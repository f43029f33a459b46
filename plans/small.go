package plans

import (
	"errors"

	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// smallGraph is the size of the largest array of a graph that is gathered with no job. Beyond it
// a job costs little, and gains from fusing all of the graph.
const smallGraph = 256 << 10

// Direct says what the planner's callers may compute by themselves.
func (p *Planner) Direct() direct.Terms {
	terms := direct.TermsFor(int(p.options.Tile), int(p.options.Memory))
	if !p.options.runs(constantFolding) {
		return terms.UpTo(0)
	}
	return terms
}

// An evaluator's kernels are those of one instruction set.
type evaluator struct {
	*direct.Evaluator
	instructions string
}

// gatherSmall evaluates a small graph in the caller. It is nil for any other.
func (p *Planner) gatherSmall(nodes []*graph.Node) []*tiles.Dense {
	if !p.options.runs(constantFolding) {
		return nil
	}
	e, _ := p.evaluators.Get().(*evaluator)
	if e == nil || e.instructions != tiles.InstructionSet() {
		terms := p.Direct().UpTo(smallGraph)
		e = &evaluator{direct.NewEvaluator(terms.Team, terms.Small), tiles.InstructionSet()}
	}
	trace := e.Begin()
	values, err := trace.Values(wrap(nodes)...)
	trace.End()
	if p.evaluators.Put(e); errors.Is(err, direct.ErrDeclined) {
		return nil
	}
	graph.Check(err)
	return values
}

// AtOnce implements [optimize.Host]. An error is left for the job to report.
func (s *session) AtOnce(n *graph.Node) (value *tiles.Dense) {
	_ = graph.Catch(func() {
		if values := s.gatherSmall([]*graph.Node{n}); values != nil {
			value = values[0]
		}
	})
	return value
}
