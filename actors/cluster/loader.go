package cluster

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A loader makes jobs out of what drivers send.
type loader struct {
	// root is nil if the worker opens no files.
	root    *dataRoot
	streams streams
	// last is compiled already, for a prepared job's next run.
	last *program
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
	if l.last == nil || l.last.Program != b.Program {
		compiled, err := compile(b.Program, b.Manifest.InstructionSet)
		if err != nil {
			return nil, err
		}
		l.last = compiled
	}
	plan, err := troupe.NewPlan(b.Program, l.last.outline, b.Results)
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
	return &troupe.Loaded{Plan: plan, Files: files, Run: l.last.run, Close: files.close, Failed: failed}, nil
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
