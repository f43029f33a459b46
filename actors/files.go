package actors

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/fresh"
	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// files is a plan's sources and targets, as its tasks see them.
type files struct {
	sources   []*format.Source
	targets   []*format.Target
	bytesRead *atomic.Int64
	registers fresh.Registers
	// flush is set if the workers cannot store the registers before their tiles.
	flush func() error
	// copies, if set, has all that is written to each target, for a witness.
	copies []*tiles.Dense
}

func (x *executor) filesOf(plan *plans.Plan) *files {
	f := &files{sources: plan.Sources, targets: plan.Targets, bytesRead: &x.meter.bytesRead}
	if x.capabilities != nil {
		f.flush = x.registry.Flush
	}
	if x.witness != nil {
		for _, target := range f.targets {
			f.copies = append(f.copies, tiles.NewDense(target.DType(), target.Shape()...))
		}
	}
	return f
}

func (f *files) show(witness env.Witness) {
	for _, written := range f.copies {
		witness.Witness(fmt.Sprintf("the file of a %v%v array", written.DType(), written.Shape()), written.Bytes())
	}
}

// isForeign reports whether a step reads or writes through another process.
func (f *files) isForeign(step *messages.Step) bool {
	read, write := step.GetOp().GetFileRead(), step.GetOp().GetFileWrite()
	return read != nil && f.sources[read.Source].IsForeign() || write != nil && f.targets[write.Target].IsForeign()
}

func (f *files) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	if f.sources[source].Path() != "" {
		f.bytesRead.Add(int64(len(into.Bytes())))
	}
	return f.sources[source].ReadRegion(region, into)
}

// Fetch implements [regions.Fetcher].
func (f *files) Fetch(ctx context.Context, source int, region tiles.Extent, into *tiles.Dense, room int64) error {
	if !f.sources[source].IsRemote() {
		return f.ReadRegion(source, region, into)
	}
	f.bytesRead.Add(int64(len(into.Bytes())))
	return f.sources[source].Fetch(ctx, region, into, room)
}

func (f *files) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	if f.copies != nil {
		tiles.CopyOverlap(f.copies[target], tiles.Whole(f.copies[target].Shape()...), from, region)
	}
	return f.targets[target].WriteRegion(region, from)
}

// Record implements [regions.Recorder].
func (f *files) Record(node int, readings []byte) error {
	if err := f.registers.Record(node, readings); err != nil || f.flush == nil {
		return err
	}
	return f.flush()
}

// jobFiles lets tasks write only while their job lasts.
type jobFiles struct {
	tiles.Files
	job *evaluation
}

// ReadRegion gives up on a store when the job ends.
func (f jobFiles) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	return f.Fetch(f.job.reading, source, region, into, unplannedRoom)
}

// unplannedRoom is the memory of a read of a store that no worker has reserved any for.
const unplannedRoom = 16 << 20

// Fetch implements [regions.Fetcher].
func (f jobFiles) Fetch(ctx context.Context, source int, region tiles.Extent, into *tiles.Dense, room int64) error {
	return regions.Fetch(ctx, f.Files, source, region, into, room)
}

func (f jobFiles) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	f.job.delivering.RLock()
	defer f.job.delivering.RUnlock()
	if f.job.ended {
		return context.Canceled
	}
	return f.Files.WriteRegion(target, region, from)
}

// Record implements [regions.Recorder].
func (f jobFiles) Record(node int, readings []byte) error {
	if recorder, ok := f.Files.(regions.Recorder); ok {
		return recorder.Record(node, readings)
	}
	return nil // a backup is no file
}
