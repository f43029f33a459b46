package numpy

import (
	"context"

	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
	"github.com/troupe-array/troupe/plans/expr"
)

// readable is the path at which the file that a script names can be opened. A key that is not
// empty names the only member that will be read. No binding opens a script's file by another path.
func (c *call) readable(name, key string) string { return must(c.th.Files().Locate(name, key)) }

// A saving is a write of a script's file. No binding changes one in another way.
type saving struct {
	name, key string
	// array, if set, is what a load of the file would give.
	array *expr.Array
	// write does the whole save, to the path that stands for the name. A rehearsal may call it long after the binding.
	write func(ctx context.Context, path string) error
}

// commit does a save. A rehearsal plans it, and does it only if the script comes to need the file's bytes.
func (c *call) commit(s saving) {
	ctx := c.context()
	engine, ok := c.engine.(Rehearser)
	if !ok {
		check(c.th.Files().Save(s.name, s.key, func(path string) error { return s.write(ctx, path) }))
		return
	}
	check(engine.View().Rehearse(s.name, func(path string) error {
		return engine.RehearseSave(ctx, func(ctx context.Context) error { return s.write(ctx, path) })
	}))
	check(engine.View().Promise(s.name, promise{s, ctx}))
}

// A promise is a save that a rehearsal has put off.
type promise struct {
	saving
	ctx context.Context
}

var _ scriptfs.Promise = promise{}

func (p promise) Key() string { return p.key }

func (p promise) Keep(path string) error { return p.write(p.ctx, path) }

// unsaved is the array that a rehearsal would have saved under a name, or nil.
func (c *call) unsaved(name, key string) *expr.Array {
	engine, ok := c.engine.(Rehearser)
	if !ok {
		return nil
	}
	p, _ := engine.View().Promised(name, key).(promise)
	return p.array
}
