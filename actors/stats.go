package actors

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-array/troupe/actors/internal/host"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/messages"
)

// Stats counts what a runtime has done since it started. While a job runs, its
// share lags by a fraction of a second.
type Stats struct {
	// Jobs counts the plans that were run.
	Jobs int64 `json:"jobs"`
	// TilesComputed counts tasks, and TilesRestored those that a checkpoint replaced.
	TilesComputed int64 `json:"tiles_computed"`
	TilesRestored int64 `json:"tiles_restored"`
	// BytesRead counts the elements that tasks read from input files.
	BytesRead    int64 `json:"bytes_read"`
	BytesSpilled int64 `json:"bytes_spilled"`
	// PeakBytes is the most that any one worker has held for this runtime, and Budget the most that it may.
	PeakBytes int64 `json:"peak_bytes"`
	Budget    int64 `json:"budget"`
	// BusySeconds is the time that tasks have had threads for, summed over the threads.
	BusySeconds float64 `json:"busy_seconds"`
	// These tell of the present: the tiles in all workers' memory, the jobs under way, and their tasks that wait for a thread.
	HeldBytes   int64 `json:"held_bytes"`
	RunningJobs int64 `json:"running_jobs"`
	QueuedTasks int64 `json:"queued_tasks"`
	// These count the edge frames between workers, their rows, and their tiles' bytes.
	Frames    int64 `json:"frames"`
	FrameRows int64 `json:"frame_rows"`
	BytesSent int64 `json:"bytes_sent"`
	// Collectives counts those of finished jobs by name, each once however many ranks take part.
	Collectives map[string]int64 `json:"collectives"`
}

// MachineMemory is the bytes that the machine and the process's cgroups allow.
//
// Seam: for package bridge.
func MachineMemory() int64 { return host.Memory() }

// Progress counts the tasks of the jobs since the runtime was last idle. Both are 0 while it is idle.
type Progress struct{ Done, Total int64 }

// A Task is one tile's computation, or its reading from a checkpoint.
type Task struct {
	// Worker counts from 0.
	Worker int
	// Job counts from 1, and Node is an index into Program, which is the job's and must not be changed.
	Job, Node, Tile int
	// Seam: for reports.
	Program *messages.Program
	// Label says what the node does, and Place which of the user's code asked for it.
	Label, Place string
	Restored     bool
	// Start and End count from the start of the runtime.
	Start, End time.Duration
	// HeldBytes is the worker's memory in use for this runtime as the task ended.
	HeldBytes int64
}

func taskOf(worker int, t dag.TaskReport) Task {
	return Task{
		Worker: worker, Job: int(t.Job), Node: t.Node, Tile: t.Index, Program: t.Program, Label: t.Label, Place: t.Place,
		Restored: t.Restored, Start: t.Span.Start, End: t.Span.End, HeldBytes: t.Held,
	}
}

// Stats returns the runtime's counters. It may be called after Close.
func (r *Runtime) Stats() Stats {
	m := &r.executor.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	u, collectives := m.usage, map[string]int64{}
	maps.Copy(collectives, m.collectives)
	return Stats{
		Jobs: m.jobs, TilesComputed: u.GetTilesComputed(), TilesRestored: u.GetTilesRestored() + m.recalled,
		BytesRead: m.bytesRead.Load() + u.GetBytesRead(), BytesSpilled: u.GetBytesSpilled(),
		PeakBytes: u.GetPeakBytes(), Budget: r.executor.budget,
		BusySeconds: time.Duration(u.GetBusyNanoseconds()).Seconds(),
		HeldBytes:   u.GetHeldBytes(), RunningJobs: m.running, QueuedTasks: u.GetQueuedTasks(),
		Frames: u.GetFrames(), FrameRows: u.GetFrameRows(), BytesSent: u.GetBytesSent(), Collectives: collectives,
	}
}

// Progress tells how far the running jobs have come. A job may end short of its total,
// since a checkpoint or a slice can make tasks needless.
func (r *Runtime) Progress() Progress {
	done, total := r.executor.meter.progress()
	return Progress{Done: done, Total: total}
}

// A meter gathers a runtime's counters.
type meter struct {
	bytesRead atomic.Int64

	mu          sync.Mutex
	usage       *messages.Usage
	collectives map[string]int64
	// recalled counts the tiles of results that the driver found in the checkpoint.
	jobs, recalled int64
	// The running jobs have planned tasks, and began when doneBefore were done.
	running, planned, doneBefore int64
}

func (m *meter) tasksDone() int64 { return m.usage.GetTilesComputed() + m.usage.GetTilesRestored() }

func (m *meter) progress() (done, planned int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return min(m.tasksDone()-m.doneBefore, m.planned), m.planned
}

func (m *meter) publish(u *messages.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage = u
}

func (m *meter) recall(tiles int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recalled += int64(tiles)
}

func (m *meter) countCollectives(names []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range names {
		if m.collectives == nil {
			m.collectives = map[string]int64{}
		}
		m.collectives[name]++
	}
}

func (m *meter) begin(tasks int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.running == 0 {
		m.doneBefore = m.tasksDone()
	}
	m.jobs, m.running, m.planned = m.jobs+1, m.running+1, m.planned+int64(tasks)
}

func (m *meter) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.running--; m.running == 0 {
		m.planned = 0
	}
}
