package troupe

import (
	"math"
	"slices"
	"time"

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

// speedOf is 0 if it is not known.
func speedOf(e *messages.Effort) float64 {
	if e.GetNanoseconds() <= 0 || !(e.Operations > 0) || math.IsInf(e.Operations, 0) {
		return 0
	}
	return e.Operations / float64(e.Nanoseconds)
}

// compareSpeeds learns from what the members have done for one job. Only there is their work alike.
func (r *roster) compareSpeeds(efforts map[uint32]*messages.Effort) {
	var speeds []float64
	var longest time.Duration
	for _, e := range inOrder(efforts) {
		if speed := speedOf(e); speed > 0 {
			speeds, longest = append(speeds, speed), max(longest, time.Duration(e.Nanoseconds))
		}
	}
	if len(speeds) < 2 || longest < leastMeasured {
		return
	}
	slices.Sort(speeds)
	trust := min(float64(longest)/float64(fullyMeasured), 1) / 2
	for _, s := range r.seatsOfMembers() {
		if speed, p := speedOf(efforts[s.id()]), &s.pace; speed > 0 {
			p.measured += trust * (min(max(math.Log2(speed/speeds[len(speeds)/2]), -speedSpan), speedSpan) - p.measured)
			if math.Abs(p.measured-p.adopted) > speedStep {
				p.adopted = math.Round(p.measured/speedStep) * speedStep
			}
		}
	}
}

func (s *seat) threads() int { return max(int(s.terms.GetThreads()), 1) }

// weight is the member's due of a job's slots.
func (s *seat) weight() float64 { return float64(s.threads()) * math.Exp2(s.pace.adopted) }
