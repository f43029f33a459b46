package actors

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// files is a plan's sources and targets, as its tasks see them.
type files struct {
	sources   []*format.Source
	targets   []*format.Target
	bytesRead *atomic.Int64
}

func (f *files) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	if f.sources[source].Path() != "" {
		f.bytesRead.Add(int64(len(into.Bytes())))
	}
	return f.sources[source].ReadRegion(region, into)
}

func (f *files) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	return f.targets[target].WriteRegion(region, from)
}

// jobFiles lets tasks write only while their job lasts, and shows a witness what they write.
type jobFiles struct {
	tiles.Files
	job     *evaluation
	witness env.Witness
}

func (f jobFiles) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	f.job.delivering.RLock()
	defer f.job.delivering.RUnlock()
	if f.job.ended {
		return context.Canceled
	}
	if f.witness != nil {
		f.witness.Witness(fmt.Sprintf("region %v of output file %d", region, target), from.Bytes())
	}
	return f.Files.WriteRegion(target, region, from)
}
