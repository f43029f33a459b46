package actors

import (
	"errors"
	"fmt"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/actors/internal/troupe"
	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
	"github.com/troupe-array/troupe/checkpoint"
)

// With a checkpoint, the driver remembers each small gathered array, and that
// each kept array was once computed without error. A script that is run again
// then races through the jobs that it had finished. The kept arrays of those jobs
// are nowhere, and the few that a later job reads are repaired like any lost array.

// memo returns the record that stands for an output, if it can have one.
func (r *recipe) memo(o *output) (record env.Record, ok bool) {
	node := r.program.Nodes[o.ref.Node]
	name := dag.StoredName(node, int(o.ref.Output))
	record = env.Record{Label: node.Label, Lasting: true}
	switch {
	case len(node.Fingerprint) == 0:
		return record, false
	case o.kept != nil:
		record.Key.Name, record.Label = name+"k", "note of "+node.Label
	case o.value != nil && o.bytes() <= dag.SmallResultBytes:
		record.Key.Name, record.Data = name+"v", o.value.Bytes()
	}
	return record, record.Key.Name != ""
}

// recall reports whether the checkpoint stands in for the whole job.
func (x *executor) recall(r *recipe, outputs []*output) bool {
	if x.checkpoint == nil {
		return false
	}
	tasks := 0
	for _, o := range outputs {
		record, ok := r.memo(o)
		if !ok || o.kept != nil && !o.kept.rooted {
			return false
		}
		if err := x.checkpoint.Get(record.Key, record.Data); err != nil {
			if errors.Is(err, checkpoint.ErrDamaged) {
				x.log.Warn().Err(err).Str("node", record.Label).Msg("a stored result cannot be read; computing it again")
			}
			return false
		}
		tasks += o.grid.Len()
	}
	x.meter.recall(tasks)
	return true
}

func (x *executor) remember(r *recipe, outputs []*output) error {
	if x.checkpoint == nil {
		return nil
	}
	var records []env.Record
	for _, o := range outputs {
		if record, ok := r.memo(o); ok {
			records = append(records, record)
		}
	}
	if len(records) == 0 {
		return nil
	}
	if err := x.registry.Flush(); err != nil {
		return err
	}
	if err := troupe.Retry(func() error { return x.checkpoint.Put(records...) }); err != nil {
		return fmt.Errorf("cannot write the checkpoint: %w", err)
	}
	return nil
}
