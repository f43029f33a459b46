package python

import (
	"iter"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

var generatorType = &Type{Name: "generator", Absent: "close send throw"}

// resumable returns the generator whose items come from calling step within f.
func (c *code) resumable(f *frame, step Iterator) Value {
	th := f.th
	var running, failed bool
	return th.NewIterator(generatorType, func() (Value, error) {
		switch {
		case failed:
			return nil, nil
		case running:
			return nil, Errorf(ValueError, "generator already executing")
		}
		if err := th.enter(f, c.height); err != nil {
			return nil, err
		}
		running = true
		handling := th.handling
		v, err := step()
		running, th.handling = false, handling
		if err != nil {
			if asException(err).class == stopIteration {
				err = Errorf(RuntimeError, "generator raised StopIteration")
			}
			v, err, failed = nil, th.capture(err), true
		}
		th.leave(f, c.height)
		return v, err
	})
}

// generate returns the generator that runs the function's body, as a coroutine, in f.
func (c *code) generate(f *frame) Value {
	var next func() (Value, bool)
	var err error
	body := func(yield func(Value) bool) {
		f.yield = yield
		_, err = c.body(f)
	}
	return c.resumable(f, func() (Value, error) {
		started := f.th.generators
		if next == nil {
			if len(started) >= maxGenerators {
				return nil, fatalf(MemoryError, "%d generators are unfinished, which is the limit: use a generator expression",
					maxGenerators)
			}
			next, started[f] = iter.Pull(body)
		}
		v, more := next()
		if !more {
			delete(started, f)
		}
		return v, err
	})
}

func (c *compiler) yield(n *syntax.Yield) expression {
	if c.finally {
		c.fail(n, syntaxError, "troupe does not support yield inside try with finally: return a list")
	}
	return c.apply(n, n.X, func(f *frame, v Value) (Value, error) {
		if !n.From {
			return None, f.suspend(v)
		}
		return None, f.th.Each(v, f.suspend)
	})
}

// suspend hands v to the generator's user. It fails if the script ends meanwhile.
func (f *frame) suspend(v Value) error {
	handling := f.th.handling
	if !f.yield(v) {
		return fatalf(baseException, "the generator was abandoned")
	}
	f.th.handling = handling
	return nil
}
