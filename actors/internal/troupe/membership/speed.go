package membership

import (
	"math"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
)

const (
	// A job tells nothing of speeds unless a member has worked on it for leastMeasured. It
	// counts for half of all that is known once one has for fullyMeasured.
	leastMeasured = 10 * time.Millisecond
	fullyMeasured = 500 * time.Millisecond
	// Speeds are powers of two. Shares follow a change of speedStep, and no smaller,
	// since tiles are best left where they are.
	speedStep = 0.5
	speedSpan = 4
)

// A pace is the speed of a member's threads beside the median member's, as a power of two.
type pace struct{ measured, adopted float64 }

// SpeedOf is 0 if it is not known.
func SpeedOf(e *messages.Effort) float64 {
	if e.GetNanoseconds() <= 0 || !(e.Operations > 0) || math.IsInf(e.Operations, 0) {
		return 0
	}
	return e.Operations / float64(e.Nanoseconds)
}

// CompareSpeeds learns from what the members have done for one job. Only there is their work alike.
func (l *List) CompareSpeeds(efforts map[uint32]*messages.Effort) {
	var speeds []float64
	var longest time.Duration
	for _, e := range troupe.InOrder(efforts) {
		if speed := SpeedOf(e); speed > 0 {
			speeds, longest = append(speeds, speed), max(longest, time.Duration(e.Nanoseconds))
		}
	}
	if len(speeds) < 2 || longest < leastMeasured {
		return
	}
	slices.Sort(speeds)
	trust := min(float64(longest)/float64(fullyMeasured), 1) / 2
	for _, w := range l.Members() {
		if speed, p := SpeedOf(efforts[w.ID()]), &w.pace; speed > 0 {
			p.measured += trust * (min(max(math.Log2(speed/speeds[len(speeds)/2]), -speedSpan), speedSpan) - p.measured)
			if math.Abs(p.measured-p.adopted) > speedStep {
				p.adopted = math.Round(p.measured/speedStep) * speedStep
			}
		}
	}
}

func (w *Worker) Threads() int { return max(int(w.capabilities.GetThreads()), 1) }

// Weight is the member's due of a job's slots.
func (w *Worker) Weight() float64 { return float64(w.Threads()) * math.Exp2(w.pace.adopted) }
