package dataflow

import (
	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/memory"
	"github.com/troupe-array/troupe/actors/internal/troupe/regions"
	"github.com/troupe-array/troupe/actors/internal/troupe/scheduler"
	"github.com/troupe-array/troupe/tiles"
)

func (t *tile) compute() {
	n := t.node
	t.op = scheduler.Op{
		Work:   env.Work{Label: n.Label, Compute: true, Operations: n.TaskOperations},
		Inputs: make([]*memory.Buffer, len(t.inputs)), Sizes: make([]int64, len(n.Outputs)+1), Run: t.run, Shared: n.Shared,
	}
	var read, consumed, produced int64
	for i, e := range t.inputs {
		read += e.buffer.Size()
		if t.op.Inputs[i] = e.buffer; !e.borrowed {
			consumed += e.buffer.Size()
		}
	}
	for i := range n.Outputs {
		t.op.Sizes[i] = t.size(i)
		produced += t.op.Sizes[i]
	}
	t.op.Sizes[len(n.Outputs)] = int64(n.Kernel.ScratchBytes())
	t.op.Work.Bytes = read + produced
	t.op.Work.Brief = t.brief()
	switch {
	case consumed == 0:
		t.op.Priority = scheduler.Originates
	case 2*consumed < produced:
		t.op.Priority = scheduler.Grows
	}
	t.planLoads(read + produced + t.op.Sizes[len(n.Outputs)])
	for _, l := range t.sends {
		t.op.Sizes = append(t.op.Sizes, l.size())
	}
	if t.fetches == nil {
		t.submit()
		return
	}
	t.op.Priority = scheduler.Shrinks // it frees what was fetched
	t.attempt.worker.Scheduler.Prefetch(scheduler.Prefetch{Group: t.attempt.group, Bytes: t.fetchBytes(), Window: n.window(), Start: t.fetch})
}

func (t *tile) brief() bool {
	return !t.node.slow && t.op.Work.Bytes <= troupe.BriefBytes && t.op.Work.Operations <= troupe.BriefOperations
}

// run is the task itself, on a thread of the pool.
func (t *tile) run() error {
	graph, buffers := t.attempt.graph, t.op.Outputs
	task := tiles.Task{
		Index: t.index, Reads: t.reads, Inputs: make([][]byte, len(t.reads)),
		Outputs: make([]*tiles.Dense, len(t.node.Outputs)),
		Scratch: buffers[len(t.node.Outputs)].Bytes(), Files: t.attempt.program.Files,
		Divide: t.attempt.worker.Divide, Expect: t.attempt.worker.Expect, Yield: t.op.Yield(t.attempt.ctx),
	}
	for i, l := range t.sends {
		l.buffer = buffers[len(t.node.Outputs)+1+i]
	}
	if t.fetches != nil || t.sends != nil {
		task.Files = loadedFiles{task.Files, t}
	}
	if t.node.Writes && t.attempt.worker.Checkpoint != nil {
		task.Files = transcriber{task.Files, t}
	}
	for i := range t.reads {
		task.Inputs[i] = t.op.Inputs[i].Bytes()
	}
	for i := range task.Outputs {
		task.Outputs[i] = graph.View(t.output(i), buffers[i].Bytes())
	}
	if t.node.Watched {
		return t.runWatched(task)
	}
	return t.runKernel(task)
}

// runWatched runs a task, and records what it has read.
func (t *tile) runWatched(task tiles.Task) error {
	d := &regions.Digester{Files: task.Files}
	task.Files = d
	if err := t.runKernel(task); err != nil {
		return err
	}
	return regions.Record(t.attempt.program.Files, t.node.index, d.Readings)
}

func (t *tile) runKernel(task tiles.Task) error {
	if t.attempt.program.Run != nil {
		return t.attempt.program.Run(t.attempt.ctx, t.node.index, task)
	}
	return t.node.Kernel.Run(t.attempt.ctx, task)
}

func (t *tile) restore() {
	store := t.attempt.worker.Checkpoint
	t.op = scheduler.Op{Work: env.Work{Label: "restore " + t.node.Label, Compute: true}, Priority: scheduler.Originates}
	if t.node.Writes && t.node.UsesStore {
		t.op.Remote, t.op.Work.Compute = true, false
	}
	for _, output := range t.restoring {
		t.op.Sizes = append(t.op.Sizes, t.size(output))
	}
	t.op.Run = func() error {
		for i, output := range t.restoring {
			if err := store.Get(t.node.Key(t.output(output)), t.op.Outputs[i].Bytes()); err != nil {
				return err
			}
		}
		return t.replay()
	}
	t.submit()
}
