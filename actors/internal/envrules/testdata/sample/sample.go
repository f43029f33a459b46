// Package sample breaks each rule once.
package sample

import (
	"maps"
	_ "math/rand/v2" // want imports math/rand/v2
	_ "os"           // want imports os
	"slices"
	_ "sync/atomic" // want imports sync/atomic
	clock "time"

	"github.com/asynkron/protoactor-go/actor"
)

type set map[int]bool

func receive(ctx actor.Context, m set, c chan int, deadline clock.Time) {
	go print()    // want starts a goroutine
	c <- 1        // want uses a channel
	<-c           // want uses a channel
	_ = clock.Now // want uses time.Now
	_ = deadline.After(deadline.Add(clock.Second))
	ctx.RequestFuture(nil, nil, 0) // want actor.RequestFuture
	for range m {                  // want ranges over a map
	}
	_ = slices.Collect(maps.Keys(m)) // want uses maps.Keys
	for range slices.Sorted(maps.Keys(m)) {
	}
}

func generic[M ~map[int]bool](m M) {
	for range m { // want ranges over a map
	}
}
