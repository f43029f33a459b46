package actors

import (
	"context"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// Prepared is a job that is planned once and runs many times. It is not safe for concurrent use.
type Prepared struct {
	runtime *Runtime
	job     *plans.Prepared
}

// Prepare makes a job of a step, for a loop that could not afford to plan each turn.
func (r *Runtime) Prepare(step plans.Step) *Prepared { return &Prepared{r, r.planner.Prepare(step)} }

// Run takes a turn, as [plans.Prepared.Run] describes. The caller releases the kept arrays.
func (p *Prepared) Run(ctx context.Context, data []*tiles.Dense, state []expr.Array) (values []*tiles.Dense, kept []expr.Array, err error) {
	err = p.runtime.do(ctx, func() (err error) {
		values, kept, err = p.job.Run(ctx, data, state)
		return err
	})
	return values, kept, err
}

// Recycle takes back a gathered array that the caller has done with, so that a loop's turns leave less garbage.
//
// Seam: for package generate.
func (r *Runtime) Recycle(value *tiles.Dense) { r.executor.spare.Store(value) }
