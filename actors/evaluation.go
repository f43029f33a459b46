package actors

import (
	"context"
	"fmt"
	"sync"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/dataflow"
	"github.com/troupe-array/troupe/actors/internal/troupe/driver"
	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
)

// An output is an array that a recipe makes, and what becomes of it.
type output struct {
	ref   *messages.Ref
	dtype tiles.DType
	grid  tiles.Grid
	// value is set if it is gathered, and kept if it is kept.
	value *tiles.Dense
	kept  *keptArray
	// backup is set if its tiles go to the driver's store too.
	backup *backup
	// repair is set if it was kept before, and lost.
	repair bool
}

func (o *output) bytes() int64 {
	return int64(tiles.Whole(o.grid.Shape()...).Size()) * int64(o.dtype.Size())
}

// prepare makes room for a plan's results.
func (x *executor) prepare(r *recipe, deliveries []plans.Delivery) ([]*output, error) {
	outputs := make([]*output, len(deliveries))
	var gathered int64
	for i, ref := range r.program.Results {
		o := &output{ref: ref}
		o.dtype, o.grid = r.kernels[ref.Node].Output(int(ref.Output))
		if outputs[i] = o; deliveries[i] != plans.Gather {
			continue
		}
		if gathered += o.bytes(); gathered > host.Memory() {
			return nil, &tiles.PlacedError{Place: r.place(ref), Err: fmt.Errorf(
				"%w: the values need %d bytes at once, and the machine allows %d; save the array to a file, or take a part of it",
				plans.ErrMemoryLimit, gathered, host.Memory())}
		}
		o.value = x.roomFor(o)
	}
	for i, o := range outputs {
		if deliveries[i] == plans.Keep {
			x.keep(r, o)
		}
	}
	return outputs, nil
}

// roomFor takes the spare array if it is of the output's size. Its tiles will overwrite all of it.
func (x *executor) roomFor(o *output) *tiles.Dense {
	if spare := x.spare.Load(); spare != nil && spare.DType() == o.dtype && int64(len(spare.Bytes())) == o.bytes() && x.spare.CompareAndSwap(spare, nil) {
		return tiles.WrapBytes(o.dtype, spare.Bytes(), o.grid.Shape()...)
	}
	return tiles.NewDense(o.dtype, o.grid.Shape()...)
}

// An evaluation is a job as its caller sees it.
type evaluation struct {
	job     driver.Job
	loaded  worker.Loaded
	outputs []*output
	// reported has a token while outcome is new.
	reported chan struct{}

	mu      sync.Mutex
	outcome driver.Outcome
	// failure is a task's error, before it was flattened for the network.
	failure error

	// Once ended, the outputs and targets are the caller's, whatever stale tasks still do.
	delivering sync.RWMutex
	ended      bool
	// reading ends with the job.
	reading     context.Context
	stopReading context.CancelFunc
}

func (e *evaluation) report(outcome driver.Outcome) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.outcome.Err == nil {
		e.outcome = outcome
	}
	select {
	case e.reported <- struct{}{}:
	default:
	}
}

func (e *evaluation) fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.failure == nil {
		e.failure = err
	}
}

func (e *evaluation) await(ctx context.Context, world env.World) driver.Outcome {
	if err := world.Wait(ctx, e.reported, 0); err != nil {
		return driver.Outcome{Err: err}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.outcome.Err != nil && e.failure != nil {
		e.outcome.Err = e.failure
	}
	return e.outcome
}

func (e *evaluation) gather(t tiles.Tile, data *tiles.Dense) error {
	e.delivering.RLock()
	defer e.delivering.RUnlock()
	for _, o := range e.outputs {
		switch {
		case e.ended || int(o.ref.Node) != t.Node || int(o.ref.Output) != t.Output:
		case o.value != nil:
			tiles.CopyOverlap(o.value, tiles.Whole(o.grid.Shape()...), data, o.grid.Extent(t.Index))
		case o.backup != nil:
			if err := o.backup.put(t.Index, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// evaluate runs a job for some outputs of a recipe, whose inputs are in use.
func (x *executor) evaluate(ctx context.Context, r *recipe, outputs []*output, mending *repairs) error {
	e, err := x.submit(r, outputs)
	if err != nil {
		return err
	}
	defer x.retire(e)
	if mending.begin() {
		defer mending.end(x)
	}
	for losses := map[uint64]int{}; ; {
		outcome := e.await(ctx, x.world)
		if outcome.Err == nil && outcome.Lost == 0 {
			if e.job.Graph.Ranked() {
				x.mu.Lock()
				x.rankSlots = outcome.Slots
				x.mu.Unlock()
			}
			if !outputs[0].repair {
				x.meter.countCollectives(e.job.Graph.Collectives)
			}
			return x.settle(r, outputs, outcome.Slots)
		}
		if outcome.Err == nil {
			losses[outcome.Lost]++
			outcome.Err = x.repair(ctx, r.input(outcome.Lost), losses[outcome.Lost], mending)
		}
		if outcome.Err != nil {
			x.tell(func() { x.driver.Cancel(&e.job) })
			return outcome.Err
		}
		kept := x.locate(r.inputs)
		x.tell(func() { x.driver.Resume(&e.job, kept) })
	}
}

func (x *executor) submit(r *recipe, outputs []*output) (*evaluation, error) {
	results := make([]*messages.Result, len(outputs))
	for i, o := range outputs {
		results[i] = &messages.Result{Ref: o.ref, Gather: o.value != nil || o.backup != nil}
		if o.kept != nil {
			results[i].Handle = uint64(o.kept.handle)
		}
	}
	var graph *dag.Graph
	for i := 0; graph == nil && i < len(x.lastGraphs); i++ {
		graph = x.lastGraphs[i].Load().Again(r.program, results)
	}
	if graph == nil {
		var err error
		if graph, err = dag.New(r.program, r.kernels, results); err != nil {
			return nil, err
		}
		if f, ok := r.files.(*files); ok {
			graph.Share(f.isForeign)
		}
		x.lastGraphs[1].Store(x.lastGraphs[0].Swap(graph))
	}
	e := &evaluation{outputs: outputs, reported: make(chan struct{}, 1)}
	e.reading, e.stopReading = context.WithCancel(context.Background())
	e.job = driver.Job{Graph: graph, Kept: x.locate(r.inputs), Gather: e.gather, Report: e.report}
	e.loaded = worker.Loaded{Program: dataflow.Program{Graph: graph, Files: jobFiles{r.files, e}, Failed: e.fail}}
	if e.job.Files = e.loaded.Files; x.capabilities != nil {
		e.job.Manifest = x.manifest(r)
	}
	if !x.traits.Fallible {
		e.loaded.Gather = e.gather
	}

	x.mu.Lock()
	defer x.mu.Unlock()
	if x.interrupted {
		return nil, ErrClosed
	}
	if graph.Ranked() {
		e.job.Slots = x.rankSlots
	} else {
		e.job.Near = r.bulk(outputs)
	}
	if k := outputs[0].kept; k != nil && k.slots != nil && r.program.Nodes[outputs[0].ref.Node].Site == nil {
		e.job.Slots = k.slots // a repair leaves the surviving tiles where they are
	}
	x.lastJob++
	e.job.ID, x.evaluations[x.lastJob] = x.lastJob, e
	x.meter.begin(graph.Tasks())
	x.tell(func() { x.driver.Submit(&e.job) })
	return e, nil
}

func (x *executor) retire(e *evaluation) {
	e.stopReading()
	e.delivering.Lock()
	e.ended = true
	e.delivering.Unlock()
	x.meter.end()
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.evaluations, e.job.ID)
}
