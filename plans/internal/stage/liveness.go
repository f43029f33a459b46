package stage

// Liveness measures how much of the cache a block takes.
type Liveness struct {
	steps []*Step
	// dying lists, for each step, the values that it is the last to read.
	dying [][]int
	bytes []float64
}

// NewLiveness finds how long each of a stage's values lives. Values that only pass from
// one elementwise step to the next are left out, since they stay in registers.
func NewLiveness(s *Stage) *Liveness {
	type use struct {
		last     int
		buffered bool
	}
	uses := make(map[*Step]use, len(s.Steps))
	for i, step := range s.Steps {
		for j, arg := range step.Args {
			uses[arg] = use{i, uses[arg].buffered || !step.Absorbs(j) && !arg.Picked}
		}
	}
	l := &Liveness{steps: make([]*Step, len(s.Steps)), dying: make([][]int, len(s.Steps)), bytes: make([]float64, len(s.Steps))}
	for i, step := range s.Steps {
		if u := uses[step]; u.buffered && (step.From != nil || !step.Node.IsView()) || u.last == 0 && step.Node.Reduced == nil {
			l.steps[i] = step
			l.dying[max(u.last, i)] = append(l.dying[max(u.last, i)], i)
		}
	}
	return l
}

// Peak is the most bytes that are live at once in a block of the given shape.
func (l *Liveness) Peak(block []int) float64 {
	live, peak := 0.0, 0.0
	for i, step := range l.steps {
		if step != nil {
			l.bytes[i] = step.Bytes(block)
			live += l.bytes[i]
		}
		peak = max(peak, live)
		for _, dead := range l.dying[i] {
			live -= l.bytes[dead]
		}
	}
	return peak
}
