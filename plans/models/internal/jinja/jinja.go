// Package jinja renders chat templates as transformers does: in Jinja's immutable
// sandbox, with trim_blocks, lstrip_blocks and loop controls.
//
// A template is a stranger's code. The language here has no way to a file, and every step and
// every byte is paid from a budget, which bounds time, memory and output alike on any machine.
// What the package lacks is an error that names it.
package jinja

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	maxSource = 1 << 20
	// maxDepth bounds the nesting of syntax, of calls and of values.
	maxDepth = 200

	// The budget counts bytes. It and the output may grow with the variables.
	baseBudget, budgetPerByte = 1 << 27, 256
	baseOutput, outputPerByte = 1 << 20, 8
	stepCost, elementCost     = 64, 16
)

// ErrLimit is wrapped by the error for a template that asks for too much.
var ErrLimit = errors.New("it exceeds a limit")

// A failure is the panic that abandons parsing or rendering.
type failure struct{ error }

func fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func catch(err *error, line *int) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = fmt.Errorf("line %d: %w", *line, r.error)
	default:
		panic(r)
	}
}

// Template is safe for concurrent use.
type Template struct{ body statement }

// Parse checks a template's syntax.
func Parse(source string) (t *Template, err error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("%w: it has %d bytes, and the most is %d", ErrLimit, len(source), maxSource)
	}
	p := &parser{line: 1}
	defer catch(&err, &p.line)
	p.lex(source)
	body, _ := p.block()
	return &Template{body}, nil
}

// Render takes variables of the kinds that [Value] lists. now is for strftime_now.
func (t *Template) Render(variables map[string]Value, now time.Time) (text string, err error) {
	m := &machine{budget: baseBudget, now: now, out: &strings.Builder{}}
	defer catch(&err, &m.line)
	size := 0
	for _, v := range variables {
		size += weight(v)
	}
	m.budget, m.maxOutput = baseBudget+budgetPerByte*int64(size), baseOutput+outputPerByte*size
	m.scope = (&scope{variables, &scope{names: globals}}).child()
	t.body(m)
	return m.out.String(), nil
}

// machine is the state of one rendering.
type machine struct {
	scope *scope
	out   *strings.Builder
	now   time.Time

	budget                 int64
	maxOutput, depth, line int
}

type scope struct {
	names  map[string]Value
	parent *scope
}

func (s *scope) child() *scope { return &scope{map[string]Value{}, s} }

func (m *machine) lookup(name string) Value {
	for s := m.scope; s != nil; s = s.parent {
		if v, ok := s.names[name]; ok {
			return v
		}
		m.spend(1, len(name))
	}
	return undefined{name}
}

// spend pays for some things before they are made.
func (m *machine) spend(count, cost int) {
	price := float64(max(count, 0)) * float64(cost)
	if price > float64(m.budget) {
		fail("%w: it takes too many steps or too much memory", ErrLimit)
	}
	m.budget -= int64(price)
}

// eval pays for the value's length, and so for any one pass that its reader makes over it.
func (m *machine) eval(e expression) Value {
	defer m.descend()()
	v := e(m)
	m.spend(1, shallowWeight(v))
	return v
}

func (m *machine) descend() (ascend func()) {
	if m.depth++; m.depth > 5*maxDepth {
		fail("%w: it nests too deeply", ErrLimit)
	}
	m.spend(1, stepCost)
	return func() { m.depth-- }
}

func (m *machine) write(text string) {
	if m.spend(1, len(text)); m.out.Len()+len(text) > m.maxOutput {
		fail("%w: it gives more than %d bytes", ErrLimit, m.maxOutput)
	}
	m.out.WriteString(text)
}

// within runs a statement in a scope.
func (m *machine) within(s *scope, body statement) flow {
	outer := m.scope
	m.scope = s
	defer func() { m.scope = outer }()
	return body(m)
}

// capture is what some work writes.
func (m *machine) capture(work func()) string {
	outer := m.out
	m.out = &strings.Builder{}
	defer func() { m.out = outer }()
	work()
	return m.out.String()
}
