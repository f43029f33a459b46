package host

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors/env"
)

// onLoop runs tasks in a loop's pool, and waits for them.
func onLoop(threads, tasks int, task func(*loop)) {
	l := startLoop(threads)
	defer l.stop()
	var done sync.WaitGroup
	done.Add(tasks)
	l.post(func() {
		for range tasks {
			l.started = append(l.started, &env.Work{Compute: true, Run: func() { task(l) }, Done: func(env.Span) { done.Done() }})
		}
	})
	done.Wait()
}

func TestDivideCoversEveryItemOnce(t *testing.T) {
	for _, threads := range []int{1, 2, 5} {
		onLoop(threads, 3, func(l *loop) {
			for items := 1; items < 400; items += 7 {
				counts, grain := make([]int, items), 1+items%5
				l.divide(items, grain, func(lo, hi int) {
					if hi-lo < min(grain, items) {
						t.Errorf("%d threads: the range from %d to %d is under the grain of %d", threads, lo, hi, grain)
					}
					for i := lo; i < hi; i++ {
						counts[i]++
					}
				})
				if slices.Min(counts) != 1 || slices.Max(counts) != 1 {
					t.Errorf("%d threads: %d items ran %v times", threads, items, counts)
				}
			}
		})
	}
}

func TestASleepingThreadWakesToHelp(t *testing.T) {
	var most, running atomic.Int64
	onLoop(2, 1, func(l *loop) {
		time.Sleep(10 * spinFor)
		for deadline := time.Now().Add(time.Minute); most.Load() < 2 && time.Now().Before(deadline); {
			l.divide(4, 1, func(int, int) {
				if now := running.Add(1); now > 1 {
					most.Store(now)
				}
				time.Sleep(time.Millisecond)
				running.Add(-1)
			})
		}
	})
	if most.Load() != 2 {
		t.Errorf("%d parts ran at once on two threads", most.Load())
	}
}

func TestAThreadRunsItsLaneInOrderAndThenAnothersFromTheEnd(t *testing.T) {
	var parts [][2]int
	o := offer{lanes: make([]lane, 2)}
	o.fill(16, 8, 2, func(lo, hi int) { parts = append(parts, [2]int{lo, hi}) })
	for o.takePart(1) {
	}
	if want := [][2]int{{8, 12}, {12, 14}, {14, 16}, {4, 8}, {2, 4}, {0, 2}}; !slices.Equal(parts, want) {
		t.Errorf("got the parts %v, want %v", parts, want)
	}
}

func TestAScoutStaysInItsLane(t *testing.T) {
	l, memory := &loop{threads: 4}, make([]byte, 8*fetchedAtOnce)
	var s scout
	s.advance(l, 3)
	l.expect(memory)
	if s.advance(l, 3); len(s.left) != fetchedAtOnce || &s.left[0] != &memory[7*fetchedAtOnce] {
		t.Errorf("%d bytes are left to fetch, want the last %d", len(s.left), fetchedAtOnce)
	}
	l.expect(nil)
	if s.advance(l, 3); len(s.left) > 0 {
		t.Errorf("%d bytes are left of memory that is no longer expected", len(s.left))
	}
}
