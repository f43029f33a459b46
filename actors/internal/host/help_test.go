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
