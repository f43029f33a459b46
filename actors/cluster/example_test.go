package cluster_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/cluster"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// Only a function's name and version cross the network, so the worker's
// binary and the driver's both import the package that registers it.
var softsign = expr.Register("example.softsign", "1", func(t *expr.Task) error {
	out := tiles.Values[float64](t.Out)
	for i, x := range tiles.Values[float64](t.Args[0]) {
		out[i] = x / (1 + max(x, -x))
	}
	return nil
})

// This is the main function of a worker that carries softsign.
func ExampleStartWorker() {
	worker, err := cluster.StartWorker(cluster.WorkerConfig{Listen: "127.0.0.1:7001", Memory: 4 << 30})
	if err != nil {
		log.Fatal(err)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	<-signals

	ctx, cancel := context.WithTimeout(context.Background(), 25*time.Second)
	defer cancel()
	if err := worker.Shutdown(ctx); err != nil {
		log.Print(err)
	}
}

func ExampleStart() {
	ctx := context.Background()
	rt, err := cluster.Start(ctx, cluster.Config{Workers: []string{"127.0.0.1:7001", "127.0.0.1:7002"}}, actors.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer rt.Close()

	x := expr.NewRandom(0).Normal(tiles.Float64, 1<<30)
	fmt.Println(rt.Glom(ctx, expr.Map(softsign, tiles.Float64, x).Std()))
}
