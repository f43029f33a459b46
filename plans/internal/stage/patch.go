package stage

import (
	"math"
	"slices"
)

// A patch is a small part of an assembly. A stage may have thousands, of which each task needs a few.
type patch struct {
	step *Step
	// sweeps has how far the whole domain reaches along each axis that the patch is short on, and else 0.
	sweeps []float64
}

// FindPatch notes whether the step is a patch, or serves only one.
func (s *Step) FindPatch(domain []int, readers []*Step) {
	const share = 8
	if s.within = readers[0].within; s.within != nil {
		if !slices.ContainsFunc(readers, func(r *Step) bool { return r.within != s.within }) {
			return
		}
		s.within = nil
	}
	for axis, r := range s.Reach {
		if sweep := r.Length(domain, math.MaxInt); !r.Rough && r.Steps != nil && sweep >= share*float64(s.Shape()[axis]) {
			if s.within == nil {
				s.within = &patch{s, make([]float64, len(s.Reach))}
			}
			s.within.sweeps[axis] = sweep
		}
	}
}

// presence is the share of the tiles that need the step.
func (s *Step) presence(tile []int) float64 {
	share := 1.0
	for axis := 0; s.within != nil && axis < len(s.within.sweeps); axis++ {
		if sweep, p := s.within.sweeps[axis], s.within.step; sweep > 0 {
			share *= min((p.Reach[axis].Length(tile, math.MaxInt)+float64(p.Shape()[axis])-1)/sweep, 1)
		}
	}
	return share
}
