package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/fresh"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/actors/internal/troupe/driver"
	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
)

const (
	driverAddress = "driver"
	// Close waits so long for the last checkpoint, and less if the last job was stopped.
	flushLimit        = 10 * time.Minute
	hurriedFlushLimit = time.Second
)

// An executor runs a planner's plans on the actors. Its methods run in the
// caller's goroutine, and block only in the world's Wait or in a store.
type executor struct {
	world  env.World
	traits env.Traits
	// capabilities is set if the world is a cluster.
	capabilities *messages.Capabilities
	// witness is the world, if it is one.
	witness env.Witness
	log     zerolog.Logger
	budget  int64
	meter   meter
	// hurried is set if the last job was cancelled or interrupted.
	hurried atomic.Bool

	// lastGraphs spare a prepared job the work of making its own again, even after another has come between.
	lastGraphs [2]atomic.Pointer[dag.Graph]
	// spare is a gathered array that its caller has done with.
	spare atomic.Pointer[tiles.Dense]

	driver *driver.Process
	// workers are those of this process.
	workers []*worker.Process
	// These are the driver's stores. checkpoint may be nil.
	scratch, checkpoint env.Store
	registry            *fresh.Registry

	mu          sync.Mutex
	evaluations map[uint64]*evaluation
	kept        map[plans.Handle]*keptArray
	lastJob     uint64
	// rankSlots is where the last job with ranks ran. They stay there with their arrays, whoever joins.
	rankSlots           []uint32
	lastHandle          plans.Handle
	interrupted, closed bool
	// moved is set while kept arrays leave a draining worker, and closed when they have.
	moved chan struct{}
}

// boot starts the driver and the workers.
func (x *executor) boot(config Config) {
	x.world, x.traits, x.log = config.World, config.World.Traits(), config.Logger
	x.witness, _ = x.world.(env.Witness)
	x.budget = cmp.Or(x.capabilities.GetMemory(), config.Memory, x.traits.Memory/int64(config.Workers))
	x.evaluations, x.kept = map[uint64]*evaluation{}, map[plans.Handle]*keptArray{}
	driverConfig := driver.Config{
		Address: driverAddress, Required: x.capabilities, Fallible: x.traits.Fallible, Logger: config.Logger,
		Publish: x.meter.publish, Progress: x.meter.progress, HandOn: x.handOn,
	}
	cluster, remote := x.world.(env.Cluster)
	if remote {
		driverConfig.Address, driverConfig.Script = cluster.Address(), cluster.Script()
		if config.OnTask != nil {
			driverConfig.OnTask = func(worker int, t dag.TaskReport) { config.OnTask(taskOf(worker, t)) }
		}
	} else {
		driverConfig.Workers = x.bootWorkers(config)
	}
	x.world.Boot(driverAddress, func(e env.Env) env.Process {
		x.scratch, x.checkpoint = e.Scratch(), e.Checkpoint()
		divider, _ := x.world.(env.Divider)
		x.registry = fresh.NewRegistry(x.checkpoint, divider)
		x.driver = driver.Start(e, driverConfig)
		return x.driver
	})
	if remote {
		cluster.Follow(func(workers []string) { x.tell(func() { x.driver.SetWorkers(workers) }) })
	}
}

// bootWorkers returns their addresses.
func (x *executor) bootWorkers(config Config) []string {
	addresses := make([]string, config.Workers)
	x.workers = make([]*worker.Process, config.Workers)
	for i := range addresses {
		addresses[i] = "worker-" + strconv.Itoa(i)
		workerConfig := worker.Config{
			Threads: cmp.Or(config.Threads, x.traits.Threads), Memory: x.budget,
			Logger: config.Logger, Load: x.load, BeforeCheckpoint: func() error { return x.registry.Flush() },
		}
		if config.OnTask != nil {
			workerConfig.OnTask = func(t dag.TaskReport) { config.OnTask(taskOf(i, t)) }
		}
		x.world.Boot(addresses[i], func(e env.Env) env.Process {
			started := worker.Start(e, workerConfig)
			x.workers[i] = started
			return started
		})
	}
	return addresses
}

// load serves the workers of this process, which share the driver's kernels, and its files unless they are simulated.
func (x *executor) load(begin *messages.Begin, stream *worker.Stream) (*worker.Loaded, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	e := x.evaluations[begin.Job]
	if e == nil {
		return nil, fmt.Errorf("job %d has ended", begin.Job)
	}
	if x.traits.Fallible {
		streamed := e.loaded
		streamed.Files = stream
		return &streamed, nil
	}
	return &e.loaded, nil
}

func (x *executor) tell(f func()) { x.world.Call(driverAddress, f) }

// Execute implements [plans.Executor].
func (x *executor) Execute(ctx context.Context, plan *plans.Plan) (_ []plans.Result, err error) {
	defer func() { x.hurried.Store(ctx.Err() != nil || errors.Is(err, ErrClosed)) }()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	kernels := plan.Kernels
	if kernels == nil {
		if kernels, err = tiles.Compile(plan.Program); err != nil {
			return nil, err
		}
	}
	files := x.filesOf(plan)
	if files.registers, err = x.registry.Watch(ctx, plan.Program, plan.Sources); err != nil {
		return nil, err
	}
	r := &recipe{program: plan.Program, kernels: kernels, files: files}
	if r.inputs, err = x.use(plan.Kept); err != nil {
		return nil, err
	}
	defer x.unuse(r.inputs...)
	outputs, err := x.prepare(r, plan.Deliveries)
	if err != nil {
		return nil, err
	}
	if !x.recall(r, outputs) {
		err = x.evaluate(ctx, r, outputs, &repairs{})
		if err == nil {
			files.show(x.witness)
			err = x.remember(r, outputs)
		}
	}
	return x.deliver(r, outputs, err)
}

// deliver hands the outputs to the caller, or frees them after an error.
func (x *executor) deliver(r *recipe, outputs []*output, err error) ([]plans.Result, error) {
	results := make([]plans.Result, len(outputs))
	for i, o := range outputs {
		switch {
		case o.kept != nil && err != nil:
			x.Release(o.kept.handle)
		case o.kept != nil:
			results[i].Handle = o.kept.handle
		case o.value != nil && err == nil:
			if results[i].Value = o.value; x.witness != nil {
				x.witness.Witness(fmt.Sprintf("the %v%v array from %s", o.dtype, o.grid.Shape(), r.place(o.ref)), o.value.Bytes())
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

// interrupt ends every evaluation, and refuses later ones.
func (x *executor) interrupt() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.interrupted = true
	for _, e := range x.evaluations {
		e.report(driver.Outcome{Err: ErrClosed})
	}
}

func (x *executor) close() error {
	err := x.awaitMove()
	if x.checkpoint != nil || x.capabilities != nil {
		flushed, limit := make(chan struct{}), flushLimit
		if x.hurried.Load() {
			limit = hurriedFlushLimit
		}
		x.tell(func() { x.driver.Flush(func() { close(flushed) }) })
		if err = x.world.Wait(context.Background(), flushed, limit); errors.Is(err, context.DeadlineExceeded) {
			x.log.Warn().Msg("the last checkpoint is taking too long; some work will be done again")
			err = nil
		}
	}
	x.mu.Lock()
	for _, handle := range slices.Sorted(maps.Keys(x.kept)) {
		x.drop(x.kept[handle])
	}
	clear(x.kept)
	x.closed = true
	x.mu.Unlock()
	return errors.Join(err, x.world.Close())
}
