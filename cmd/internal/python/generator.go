package python

import (
	"iter"
	"weak"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

var (
	generatorType = &Type{Name: "generator", Absent: "send throw"}
	generatorExit = class("GeneratorExit", baseException)
)

func init() {
	generatorType.Methods = Methods(Method("close(self)", func(_ *Thread, it *iterator, _ []Value) (Value, error) {
		return nil, it.close()
	}))
}

// A generator is a call of a function that yields, or a generator expression.
type generator struct {
	code    *code
	frame   *frame
	step    Iterator // runs up to the next item
	running bool
	ended   bool

	// The rest is for a function.
	coroutine *coroutine // from its start to its end
	closing   bool
	temporary bool // only a for loop or next holds it
	guarded   bool // it waits inside a statement that has something to do when it is closed
	err       error
	place     int // in generators.started
	serial    int

	// The script holds value. A sweep swaps it for watch, to learn whether anything else does.
	value *iterator
	watch weak.Pointer[iterator]
}

// newGenerator returns the generator of the code in f, with no step yet.
func (c *code) newGenerator(f *frame) *generator {
	g := &generator{code: c, frame: f}
	g.value = &iterator{th: f.th, class: generatorType, generator: g, next: g.resume}
	return g
}

func (g *generator) resume() (Value, error) {
	th := g.frame.th
	switch {
	case g.ended:
		return nil, nil
	case g.running:
		return nil, Errorf(ValueError, "generator already executing")
	}
	if err := th.enter(g.frame, g.code.height); err != nil {
		return nil, err
	}
	g.running = true
	handling := th.handling
	v, err := g.step()
	g.running, th.handling = false, handling
	if err != nil {
		if asException(err).class == stopIteration {
			err = Errorf(RuntimeError, "generator raised StopIteration")
		}
		v, err = nil, th.capture(err)
	}
	if v == nil {
		g.end()
	}
	th.leave(g.frame, g.code.height)
	return v, err
}

// end lets go of what the generator holds.
func (g *generator) end() {
	g.ended, g.step, g.frame.locals, g.frame.iterating = true, nil, nil, nil
}

// close raises GeneratorExit where the generator waits.
func (g *generator) close() error {
	if g.coroutine == nil && !g.running {
		g.end()
		return nil
	}
	g.closing = !g.running
	switch v, err := g.resume(); {
	case v != nil:
		return Errorf(RuntimeError, "generator ignored GeneratorExit")
	case err != nil && asException(err).class != generatorExit:
		return err
	}
	return nil
}

// generate returns the generator that runs the function's body, as a coroutine, in f.
func (c *code) generate(f *frame) Value {
	g := c.newGenerator(f)
	f.generator, g.step = g, g.runBody
	return g.value
}

func (g *generator) runBody() (Value, error) {
	all := &g.frame.th.generators
	if g.coroutine == nil {
		if err := g.frame.th.start(g); err != nil {
			return nil, err
		}
	}
	v, _ := g.coroutine.next()
	if v == nil {
		all.finish(g)
	}
	return v, g.err
}

// A coroutine runs one generator's body after another, since a new one costs far more than a call.
type coroutine struct {
	task  *generator
	next  func() (Value, bool) // nil ends the task
	yield func(Value) bool
	stop  func()
}

func newCoroutine() *coroutine {
	co := &coroutine{}
	co.next, co.stop = iter.Pull(func(yield func(Value) bool) {
		co.yield = yield
		for more := true; more; more = yield(nil) {
			_, co.task.err = co.task.code.body(co.task.frame)
		}
	})
	return co
}

func (c *compiler) yield(n *syntax.Yield) expression {
	guarded := c.guarded
	return c.apply(n, n.X, func(f *frame, v Value) (Value, error) {
		g := f.generator
		if !n.From {
			return None, g.suspend(v, guarded)
		}
		err := f.th.Each(v, func(item Value) error { return g.suspend(item, guarded) })
		if inner, ok := v.(*iterator); ok && err != nil && asException(err).class == generatorExit {
			if closeErr := inner.close(); closeErr != nil {
				err = closeErr
			}
		}
		return None, err
	})
}

// suspend hands v to the generator's user. It fails if the generator is closed, or the script ends, meanwhile.
func (g *generator) suspend(v Value, guarded bool) error {
	th := g.frame.th
	handling := th.handling
	if g.guarded = guarded; guarded {
		th.generators.guarded++
	}
	resumed := g.coroutine.yield(v)
	if g.guarded = false; guarded {
		th.generators.guarded--
	}
	th.handling = handling
	switch {
	case !resumed:
		return fatalf(baseException, "the generator was abandoned")
	case g.closing:
		g.closing = false
		return &Exception{class: generatorExit}
	}
	return nil
}
