package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/tiles"
)

func Example() {
	var total int64
	job := func(ctx context.Context, rt *actors.Runtime) error {
		x := expr.Arange(tiles.Int64, 0, 1000, 1)
		sum, err := rt.Glom(ctx, x.Mul(x.Flip(0)).Sum())
		if err != nil {
			return err
		}
		total = sum.Int64(0)
		return nil
	}
	config := sim.Config{Runtime: actors.Config{Workers: 4, Tile: 512}, Seeds: 10, Faults: sim.All()}
	if _, err := sim.Run(context.Background(), config, job); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
	// Output: 166167000
}
