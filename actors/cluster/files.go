package cluster

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/actors/internal/troupe/worker"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// files is a job's sources and targets on one worker. What it cannot open, the driver streams.
type files struct {
	stream *worker.Stream
	// Each of these opens its file at the first call, and returns nil if it cannot.
	sources []func() *format.Source
	targets []func() *format.Target
	// enclosed has the sources that came with the job.
	enclosed  map[int32]bool
	bytesRead atomic.Int64
	// reading ends with the job.
	reading     context.Context
	stopReading context.CancelFunc

	mu     sync.Mutex
	opened []*format.Target
	closed bool
}

func newFiles(m *messages.Manifest, root *dataRoot, s *worker.Stream) (*files, error) {
	f := &files{stream: s, enclosed: map[int32]bool{}}
	f.reading, f.stopReading = context.WithCancel(context.Background())
	for i, source := range m.Sources {
		open := func() *format.Source { return root.source(f.reading, source) }
		if source.Whole != nil {
			_, data, err := regions.Decode(source.Whole, true)
			if err != nil {
				return nil, err
			}
			open, f.enclosed[int32(i)] = func() *format.Source { return format.InMemory(data) }, true
		}
		f.sources = append(f.sources, sync.OnceValue(open))
	}
	for _, target := range m.Targets {
		f.targets = append(f.targets, sync.OnceValue(func() *format.Target { return f.adopt(root.target(target)) }))
	}
	return f, nil
}

// adopt has a target closed with the job, even if that has ended meanwhile.
func (f *files) adopt(t *format.Target) *format.Target {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case t == nil:
	case f.closed:
		t.Abort()
	default:
		f.opened = append(f.opened, t)
	}
	return t
}

// mayWait reports whether a step could be held up by the driver, or by a file system.
func (f *files) mayWait(step *messages.Step) bool {
	read := step.GetOp().GetFileRead()
	return read != nil && !f.enclosed[read.Source] || step.GetOp().GetFileWrite() != nil
}

func openedAt[T any](list []func() *T, i int) *T {
	if i < 0 || i >= len(list) {
		return nil
	}
	return list[i]()
}

func (f *files) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	return f.Fetch(f.reading, source, region, into, 0)
}

// Fetch asks the driver after any failure, since the file may be sound there.
func (f *files) Fetch(ctx context.Context, source int, region tiles.Extent, into *tiles.Dense, room int64) error {
	if s := openedAt(f.sources, source); s != nil && s.Fetch(ctx, region, into, room) == nil {
		if s.Path() != "" {
			f.bytesRead.Add(int64(len(into.Bytes())))
		}
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return f.stream.Fetch(ctx, source, region, into, room)
}

func (f *files) WriteRegion(target int, region tiles.Extent, from *tiles.Dense) error {
	if t := openedAt(f.targets, target); t != nil {
		return t.WriteRegion(region, from)
	}
	return f.stream.WriteRegion(target, region, from)
}

// Record implements [regions.Recorder].
func (f *files) Record(node int, readings []byte) error { return f.stream.Record(node, readings) }

// close makes a finished job's regions durable, for the driver to publish.
func (f *files) close(finished bool) (bytesRead int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	f.stopReading()
	for _, t := range f.opened {
		if finished {
			err = errors.Join(err, t.Commit())
		}
		t.Abort()
	}
	return f.bytesRead.Load(), err
}
