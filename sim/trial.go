package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/actors"
)

const (
	defaultWorkers = 3
	defaultThreads = 2
	defaultBudget  = 1 << 30
	// A faulty run may take this many times the steps of the reference, and a few more.
	stepFactor = 200
	extraSteps = 100_000
)

// A trial is one run of a job under one scenario, through any number of kills.
type trial struct {
	scenario
	clock
	workers, threads int
	budget           int64
	random           *rand.Rand
	trace            *trace
	// stored is the checkpoint, or nil.
	stored *store

	pending, struck []*fault
	healed          bool
	// changed is set once the inputs have been overwritten.
	changed          bool
	steps, stepLimit int

	elapsed       time.Duration
	stats         actors.Stats
	driverTraffic Traffic
	workerTraffic []Traffic

	witnessing sync.Mutex
	outputs    []output
}

// An output is something that left the runtime.
type output struct {
	name   string
	digest xxh3.Uint128
}

// Witness implements [env.Witness].
func (t *trial) Witness(name string, data []byte) {
	t.witnessing.Lock()
	defer t.witnessing.Unlock()
	t.outputs = append(t.outputs, output{name, xxh3.Hash128(data)})
}

func newTrial(config actors.Config, s scenario, traceTo io.Writer) *trial {
	t := &trial{
		scenario: s, pending: s.faults, random: rand.New(rand.NewPCG(s.seed, 2)), trace: newTrace(traceTo),
		workers: config.Workers, threads: cmp.Or(config.Threads, defaultThreads), budget: cmp.Or(config.Memory, defaultBudget),
	}
	if s.checkpoint || config.Checkpoint != "" {
		t.stored = newStore()
	}
	return t
}

// run returns the first broken promise, or else the job's own error.
func (t *trial) run(ctx context.Context, config actors.Config, job Job) error {
	if t.stored != nil {
		config.Checkpoint = "simulated"
	}
	for {
		w := newWorld(t)
		config.World = w
		rt, err := actors.Start(config)
		if err != nil {
			return err
		}
		if t.workerTraffic == nil {
			t.workerTraffic = make([]Traffic, t.workers)
		}
		err = job(ctx, rt)
		err = cmp.Or(err, rt.Close())
		t.stats = rt.Stats()
		if !errors.Is(w.halted, errKilled) {
			return cmp.Or(w.halted, err)
		}
	}
}

// judge runs the trial, and compares it with one that had no faults.
func (t *trial) judge(ctx context.Context, config actors.Config, job Job, reference *trial) error {
	t.stepLimit = stepFactor*reference.steps + extraSteps
	err := t.run(ctx, config, job)
	if wrong := missingFrom(reference.outputs, t.outputs); wrong != nil {
		return fmt.Errorf("%w: %s", ErrBits, wrong.name)
	}
	says := func(cause error) bool { return err != nil && strings.Contains(err.Error(), cause.Error()) } // it has crossed the network as text
	if says(errDiskFull) || says(errStoreChanged) {
		return nil
	}
	if absent := missingFrom(t.outputs, reference.outputs); absent != nil && err == nil {
		return fmt.Errorf("%w: %s never came", ErrBits, absent.name)
	}
	return err
}

// missingFrom returns the first of some outputs that is not among all. Neither order
// nor number counts, since jobs may overlap, and work may be done twice.
func missingFrom(all, some []output) *output {
	known := make(map[output]bool, len(all))
	for _, o := range all {
		known[o] = true
	}
	for i, o := range some {
		if !known[o] {
			return &some[i]
		}
	}
	return nil
}
