package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func (c *compiler) raise(n *syntax.Raise) statement {
	x, cause, at := c.operand(n.X), c.operand(n.Cause), c.site(n)
	return func(f *frame) (flow, error) {
		v, _, err := both(f, &x, &cause)
		if err != nil {
			return onward, err
		}
		f.at = at
		if class, ok := v.(*Type); ok && class.Is(baseException) {
			return onward, f.th.Raise(class)
		}
		switch e, ok := v.(*Exception); {
		case ok:
			return onward, e
		case n.X != nil:
			return onward, Errorf(TypeError, "exceptions must derive from BaseException")
		case f.th.handling == nil:
			return onward, Errorf(RuntimeError, "No active exception to reraise")
		}
		return onward, f.th.handling
	}
}

func (c *compiler) assert(n *syntax.Assert) statement {
	test, message, at := c.condition(n.Test), c.items(syntax.Children(n)[1:]), c.site(n)
	return func(f *frame) (flow, error) {
		if holds, err := test(f); holds || err != nil {
			return onward, err
		}
		args, err := message.appendTo(f, nil)
		if err != nil {
			return onward, err
		}
		f.at = at
		return onward, f.th.Raise(AssertionError, args...)
	}
}

func (c *compiler) with(n *syntax.With) statement {
	x, at := c.expr(n.X), c.site(n)
	defer c.within(c.surroundings)()
	c.guarded = true
	body := c.block(n.Body)
	target := func(*frame, Value) error { return nil }
	if n.Target != nil {
		target = c.target(n.Target)
	}
	return func(f *frame) (how flow, err error) {
		v, err := x(f)
		if err != nil {
			return onward, err
		}
		f.at = at
		if object, ok := v.(*instance); ok {
			return object.manage(f, target, body)
		}
		manager, ok := v.(ContextManager)
		if !ok {
			return onward, Errorf(TypeError, "'%s' object does not support the context manager protocol", v.Type().Name)
		}
		if v, err = manager.Enter(f.th); err != nil {
			return onward, err
		}
		if err = target(f, v); err == nil {
			how, err = body(f)
		}
		if err != nil {
			err = f.th.capture(err)
		}
		f.at = at
		if exitErr := manager.Exit(f.th); err == nil {
			err = exitErr
		}
		return how, err
	}
}

func (c *compiler) try(n *syntax.Try) statement {
	if n.Finally == nil {
		return c.tryExcept(n)
	}
	cleanUp := c.block(n.Finally)
	defer c.within(c.surroundings)()
	c.guarded = true
	body := c.tryExcept(n)
	return func(f *frame) (flow, error) {
		how, err := body(f)
		outer, result := f.th.handling, f.result
		defer func() { f.th.handling = outer }()
		if err != nil {
			e := f.th.capture(err)
			if e.fatal {
				return onward, e
			}
			err, f.th.handling = e, e
		}
		if instead, err := cleanUp(f); instead != onward || err != nil {
			return instead, err
		}
		f.result = result
		return how, err
	}
}

// A handler is a compiled except clause.
type handler struct {
	matches func(*frame, *Exception) (bool, error)
	target  assignment
	body    statement
}

func (c *compiler) tryExcept(n *syntax.Try) statement {
	handlers := make([]handler, len(n.Handlers))
	for i, h := range n.Handlers {
		handlers[i] = c.handler(h)
	}
	otherwise := c.block(n.Else)
	defer c.within(c.surroundings)()
	for _, h := range n.Handlers {
		c.optional = c.optional || mentions(h.Class, importError, moduleNotFoundError)
		c.guarded = c.guarded || h.Class == nil || mentions(h.Class, baseException, generatorExit)
	}
	body := c.block(n.Body)
	return func(f *frame) (flow, error) {
		how, err := body(f)
		if err == nil && how == onward {
			return otherwise(f)
		}
		if err == nil {
			return how, nil
		}
		e := f.th.capture(err)
		if f.th.generators.guarded > 0 && !e.fatal {
			if err := f.th.closeDropped(nil); err != nil {
				return onward, err
			}
		}
		for i := 0; i < len(handlers) && !e.fatal; i++ {
			switch matches, err := handlers[i].matches(f, e); {
			case err != nil:
				return onward, err
			case matches:
				return handlers[i].run(f, e)
			}
		}
		return onward, e
	}
}

// mentions reports whether an except clause names one of the classes.
func mentions(n syntax.Node, classes ...*Type) bool {
	if name, ok := n.(*syntax.Name); ok {
		return slices.ContainsFunc(classes, func(t *Type) bool { return t.Name == name.Name })
	}
	return slices.ContainsFunc(syntax.Children(n), func(child syntax.Node) bool { return mentions(child, classes...) })
}

func (c *compiler) handler(n syntax.Handler) handler {
	class, at := constant(baseException), c.site(n)
	if n.Class != nil {
		class = c.expr(n.Class)
	}
	h := handler{body: c.block(n.Body)}
	if n.Target != nil {
		h.target = c.store(n.Target)
	}
	h.matches = func(f *frame, e *Exception) (bool, error) {
		v, err := class(f)
		if err != nil {
			return false, err
		}
		f.at = at
		return f.th.isSubclass(e.class, v)
	}
	return h
}

func (h *handler) run(f *frame, e *Exception) (flow, error) {
	outer := f.th.handling
	f.th.handling = e
	defer func() { f.th.handling = outer }()
	if h.target != nil {
		_ = h.target(f, e) // storing in a variable cannot fail
		defer func() { _ = h.target(f, nil) }()
	}
	return h.body(f)
}
