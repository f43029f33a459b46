package function

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAThreadThatHasRunOutTakesAStalledOnesItems(t *testing.T) {
	const items = 10
	var runs [items]atomic.Int64
	stalled, helped := make(chan struct{}), make(chan struct{})
	b := &Block{Divide: func(items, _ int, run func(lo, hi int)) {
		var threads sync.WaitGroup
		threads.Go(func() { run(0, items/2) })
		<-stalled
		run(items/2, items)
		close(helped)
		threads.Wait()
	}}
	var order []int
	b.deal(items, func(item int) {
		if runs[item].Add(1); item == 0 {
			close(stalled)
			<-helped
			return
		}
		order = append(order, item)
	})
	if want := []int{5, 6, 7, 8, 9, 4, 3, 2, 1}; !slices.Equal(order, want) || runs[0].Load() != 1 {
		t.Errorf("the first item has run %d times, and the others in the order %v, want %v", runs[0].Load(), order, want)
	}
}
