package stage

import "github.com/troupe-array/troupe/plans/internal/graph"

// Locate puts the stage on the rank that its output names, or else with the first of its
// inputs that is on one. Those must have been located.
func (s *Stage) Locate() {
	switch {
	case s.Site != nil:
	case s.Kept != nil:
		s.Site = s.Kept.Site
	default:
		s.Site = s.Outputs[0].Step.Node.Site
		for _, step := range s.Steps {
			if s.Site == nil && step.From != nil {
				s.Site = graph.RankOf(step.From.Stage.Site)
			}
		}
	}
}
