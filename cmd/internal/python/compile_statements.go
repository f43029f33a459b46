package python

import (
	"cmp"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

func (c *compiler) block(body []syntax.Stmt) statement {
	steps := make([]statement, len(body))
	for i, n := range body {
		if c.lenient {
			steps[i] = c.statementOrRefusal(n)
		} else {
			steps[i] = c.statement(n)
		}
	}
	return sequence(steps)
}

// statementOrRefusal puts off the refusal of a statement until it is reached.
func (c *compiler) statementOrRefusal(n syntax.Stmt) statement {
	before, at := *c.faults, c.site(n)
	c.first = nil
	step := c.statement(n)
	refusal := c.first
	if refusal != nil {
		at.pos = c.pos
		step = func(f *frame) (flow, error) {
			e := *refusal
			if f.at = at; e.trace[0].script == at.script {
				e.trace, e.early = nil, false
			}
			return onward, &e
		}
	}
	*c.faults = before
	return step
}

func sequence(steps []statement) statement {
	if len(steps) == 1 {
		return steps[0]
	}
	return func(f *frame) (flow, error) {
		for _, step := range steps {
			if how, err := step(f); how != onward || err != nil {
				return how, err
			}
			if f.th.generators.guarded > 0 {
				if err := f.th.closeDropped(nil); err != nil {
					return onward, err
				}
			}
		}
		return onward, nil
	}
}

// effect evaluates x and drops its value.
func effect(x expression) statement {
	return func(f *frame) (flow, error) {
		v, err := x(f)
		if err == nil {
			release(v)
		}
		return onward, err
	}
}

func (c *compiler) statement(n syntax.Stmt) statement {
	switch n := n.(type) {
	case *syntax.Assign:
		return c.assignment(n)
	case *syntax.Augmented:
		return c.augmented(n)
	case *syntax.Delete:
		return c.deletion(n.Target)
	case *syntax.Jump:
		return c.jump(n)
	case *syntax.Declare:
		return sequence(nil)
	case *syntax.Return:
		return c.returning(n)
	case *syntax.Raise:
		return c.raise(n)
	case *syntax.Assert:
		return c.assert(n)
	case *syntax.Import:
		return c.importing(n)
	case *syntax.If:
		return c.ifStatement(n)
	case *syntax.While:
		return c.whileLoop(n)
	case *syntax.For:
		return c.forLoop(n)
	case *syntax.With:
		return c.with(n)
	case *syntax.Try:
		return c.try(n)
	}
	return effect(c.expr(n))
}

func (c *compiler) jump(n *syntax.Jump) statement {
	how := map[string]flow{"break": broke, "continue": continued}[n.Word]
	if how != onward && !c.inLoop {
		c.fail(n, syntaxError, "'%s' outside loop", n.Word)
	}
	return func(*frame) (flow, error) { return how, nil }
}

func (c *compiler) returning(n *syntax.Return) statement {
	switch {
	case c.scope.class, c.scope.parent == nil && n.Pos != syntax.Pos{}: // Eval's has no place
		c.fail(n, syntaxError, "'return' outside function")
	case c.scope.generator && c.literal(n.X) != None && c.scope.name != "<lambda>":
		c.fail(n, syntaxError, "troupe does not support returning a value from a generator: yield it")
	}
	c.scope.sharesResult = c.scope.sharesResult || !isPlainTuple(n.X)
	x := c.expr(n.X)
	return func(f *frame) (flow, error) {
		v, err := x(f)
		if err != nil {
			return onward, err
		}
		f.result = v
		return returned, nil
	}
}

func (c *compiler) ifStatement(n *syntax.If) statement {
	test := c.condition(n.Test)
	defer c.within(c.surroundings)()
	c.lenient = c.lenient || c.module != c.th.main
	otherwise := c.block(n.Else)
	c.lenient = c.lenient || isTypeChecking(n.Test)
	body := c.block(n.Body)
	return func(f *frame) (flow, error) {
		switch holds, err := test(f); {
		case err != nil:
			return onward, err
		case holds:
			return body(f)
		}
		if len(n.Else) == 0 {
			return onward, nil
		}
		return otherwise(f)
	}
}

func isTypeChecking(test syntax.Expr) bool {
	name, _ := test.(*syntax.Name)
	attr, _ := test.(*syntax.Attribute)
	return name != nil && name.Name == "TYPE_CHECKING" || attr != nil && attr.Name == "TYPE_CHECKING"
}

func (c *compiler) loopBody(body []syntax.Stmt) statement {
	defer c.within(c.surroundings)()
	c.inLoop = true
	return c.block(body)
}

// ends reports whether a loop stops after a turn that ended so, and with what flow.
func (how flow) ends() (flow, bool) {
	if how == returned {
		return returned, true
	}
	return onward, how == broke
}

func (c *compiler) whileLoop(n *syntax.While) statement {
	test, body, otherwise, at := c.condition(n.Test), c.loopBody(n.Body), c.block(n.Else), c.site(n)
	return func(f *frame) (flow, error) {
		for {
			if err := f.th.Interrupted(); err != nil {
				f.at = at
				return onward, err
			}
			switch holds, err := test(f); {
			case err != nil:
				return onward, err
			case !holds:
				return otherwise(f)
			}
			how, err := body(f)
			if how, ends := how.ends(); ends || err != nil {
				return how, err
			}
		}
	}
}

func (c *compiler) forLoop(n *syntax.For) statement {
	c.consumed = n.Iterable
	l := c.loop(n.Target, n.Iterable, c.expr(n.Iterable))
	body, otherwise := c.loopBody(n.Body), c.block(n.Else)
	return func(f *frame) (how flow, err error) {
		var items cursor
		if err = l.begin(f, &items); err != nil {
			return onward, err
		}
		found, ends := true, false
		for found && !ends && err == nil {
			if found, err = l.advance(f, &items); found {
				how, err = body(f)
				how, ends = how.ends()
			}
		}
		source := items.iterator
		items.end(f)
		if !found && err == nil {
			return otherwise(f)
		}
		if err != nil {
			e := f.th.capture(err)
			if err = e; e.fatal {
				return onward, e
			}
		}
		if source != nil {
			err = cmp.Or(f.th.closeTemporary(source), err)
		}
		if f.th.generators.guarded > 0 {
			err = cmp.Or(f.th.closeDropped(f.result), err)
		}
		return how, err
	}
}
