package troupe

import (
	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/tiles"
)

func (t *tile) compute() {
	n := t.node
	t.op = operation{
		work:   env.Work{Label: n.Label, Compute: true, Operations: n.TaskOperations},
		inputs: make([]*cell, len(t.inputs)), sizes: make([]int64, len(n.outputs)+1), run: t.run, shared: n.shared,
	}
	var read, consumed, produced int64
	for i, e := range t.inputs {
		read += e.cell.size
		if t.op.inputs[i] = e.cell; !e.borrowed {
			consumed += e.cell.size
		}
	}
	for i := range n.outputs {
		t.op.sizes[i] = t.size(i)
		produced += t.op.sizes[i]
	}
	t.op.sizes[len(n.outputs)] = int64(n.kernel.ScratchBytes())
	t.op.work.Bytes = read + produced
	t.op.work.Brief = t.brief()
	switch {
	case consumed == 0:
		t.op.rank = originates
	case 2*consumed < produced:
		t.op.rank = grows
	}
	t.planLoads(read + produced + t.op.sizes[len(n.outputs)])
	for _, l := range t.sends {
		t.op.sizes = append(t.op.sizes, l.size())
	}
	if t.fetches == nil {
		t.submit()
		return
	}
	t.op.rank = shrinks // it frees what was fetched
	t.share.worker.admission.lobby.waiting.Push(t)
	t.share.worker.endStepSoon()
}

func (t *tile) brief() bool {
	return !t.node.slow && t.op.work.Bytes <= briefBytes && t.op.work.Operations <= briefOperations
}

// run is the task itself, on a thread of the pool.
func (t *tile) run() error {
	plan, buffers := t.share.Plan, t.op.outputs
	task := tiles.Task{
		Index: t.index, Outputs: make([]*tiles.Dense, len(t.node.outputs)),
		Scratch: buffers[len(t.node.outputs)].data, Files: t.share.Files, Divide: t.share.worker.env.Divide,
	}
	if brake := t.op.brake; brake != nil {
		task.Yield = func() { brake.Yield(t.share.ctx) }
	}
	for i, l := range t.sends {
		l.cell = buffers[len(t.node.outputs)+1+i]
	}
	if t.fetches != nil || t.sends != nil {
		task.Files = loadedFiles{task.Files, t}
	}
	if t.node.Writes && t.share.checkpointed {
		task.Files = transcriber{task.Files, t}
	}
	if len(t.reads) > 0 {
		task.Inputs = make(map[tiles.Tile][]byte, len(t.reads))
	}
	for i, read := range t.reads {
		task.Inputs[read] = t.op.inputs[i].data
	}
	for i := range task.Outputs {
		task.Outputs[i] = plan.view(t.output(i), buffers[i].data)
	}
	if t.node.Watched {
		return t.runWatched(task)
	}
	return t.runKernel(task)
}

func (t *tile) runKernel(task tiles.Task) error {
	if t.share.Run != nil {
		return t.share.Run(t.share.ctx, t.node.index, task)
	}
	return t.node.kernel.Run(t.share.ctx, task)
}

func (t *tile) restore() {
	store := t.share.worker.env.Checkpoint()
	t.op = operation{work: env.Work{Label: "restore " + t.node.Label, Compute: true}, rank: originates}
	if t.node.Writes && t.node.usesStore {
		t.op.remote, t.op.work.Compute = true, false
	}
	for _, output := range t.restoring {
		t.op.sizes = append(t.op.sizes, t.size(output))
	}
	t.op.run = func() error {
		for i, output := range t.restoring {
			if err := store.Get(t.node.key(t.output(output)), t.op.outputs[i].data); err != nil {
				return err
			}
		}
		return t.replay()
	}
	t.submit()
}
