package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A loader makes jobs out of what drivers send.
type loader struct {
	// root is nil if the worker opens no files.
	root    *dataRoot
	streams streams
}

func (l *loader) open(dataRoot string, t *transport) (err error) {
	l.streams.open(t)
	if dataRoot != "" {
		l.root, err = openDataRoot(dataRoot)
	}
	return err
}

// load runs in the worker's turn, so it waits for nothing. Files are opened by the tasks that need them.
func (l *loader) load(driver, self *messages.Member, b *messages.Begin) (*troupe.Loaded, error) {
	if err := checkBegin(b); err != nil {
		return nil, err
	}
	j := &job{instructionSet: b.Manifest.InstructionSet}
	suitable := instructions.tryEnter(j.instructionSet)
	kernels, err := tiles.Compile(b.Program)
	if j.kernels = sync.OnceValues(func() ([]*tiles.Kernel, error) { return tiles.Compile(b.Program) }); suitable {
		j.kernels = func() ([]*tiles.Kernel, error) { return kernels, nil }
		instructions.leave()
	}
	if err != nil {
		return nil, err
	}
	plan, err := troupe.NewPlan(b.Program, kernels, b.Results)
	if err != nil {
		return nil, err
	}
	files, err := newFiles(b.Manifest, l.root, l.streams.to(driver, self, b.Job))
	if err != nil {
		return nil, err
	}
	plan.ExpectWaits(files.mayWait)
	failed := func(err error) {
		l.streams.transport.log.Warn().Err(err).Str("driver", driver.Address).Uint64("job", b.Job).Msg("a job has failed")
	}
	return &troupe.Loaded{Plan: plan, Files: files, Run: j.run, Close: files.close, Failed: failed}, nil
}

// checkBegin refuses what would make the worker's actor panic, at the cost of every driver's tiles.
func checkBegin(b *messages.Begin) error {
	unlisted := func(n *messages.Node) bool { return n.Kept != nil && (*n.Kept < 0 || int(*n.Kept) >= len(b.Kept)) }
	if b.Program == nil || len(b.Slots) == 0 || slices.ContainsFunc(b.Program.Nodes, unlisted) ||
		!slices.Contains(tiles.InstructionSets(), b.Manifest.GetInstructionSet()) {
		return fmt.Errorf("%w: a job lacks its program, slots, kept arrays or instruction set", messages.ErrMalformed)
	}
	return nil
}

// A job runs its tasks with the instruction set that its driver has chosen.
type job struct {
	instructionSet string
	// kernels must be called while that set is in use.
	kernels func() ([]*tiles.Kernel, error)
}

func (j *job) run(ctx context.Context, node int, task tiles.Task) error {
	instructions.enter(j.instructionSet)
	defer instructions.leave()
	kernels, err := j.kernels()
	if err != nil {
		return err
	}
	return kernels[node].Run(ctx, task)
}
