package numpy

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A call is one function call or operator of the script. Its methods do not
// return errors: they abandon the call, and [Session.leave] returns the error.
type call struct {
	*Session
	row    *row // nil for an operator
	params []string
	args   []python.Value
	read   uint64 // a bit for each argument that the body has looked at
	tested uint64 // and for each of which it has only asked whether it is there
	// operands are the arrays whose order in memory a result follows, unless it is row-major whatever they are.
	operands   []ndarray.Value
	isRowMajor bool
	// dropped are the axes of those that a reduction has taken away.
	dropped []int
	// made is the last array that has been made from an expression, and scalars has what each such scalar was read from.
	made    *array
	scalars map[*array]*ndarray.Array
	// madeAll is the last tuple of such arrays.
	madeAll python.Tuple
	// converted has a bit for each number that the body has taken as an array, which loose may have in its place.
	converted uint64
	loose     [maxLoose]*ndarray.Array
}

// check abandons the call if err is not nil.
func check(err error) { ndarray.Check(err) }

// must is v, unless err abandons the call.
func must[T any](v T, err error) T {
	check(err)
	return v
}

// fail abandons the call with an exception that NumPy raises too.
func fail(class *python.Type, format string, a ...any) { check(python.Errorf(class, format, a...)) }

// refuse abandons a call that NumPy would have carried out.
func refuse(format string, a ...any) { check(python.Refusef(format, a...)) }

// leave ends a call that has entered the session's space, and sets the error that has abandoned it. It must be deferred.
func (s *Session) leave(err *error) {
	if s.space.Leave(); *err == nil {
		if recovered := recover(); recovered != nil {
			*err = ndarray.Recover(recovered)
		}
	}
}

// operate makes a call that has no row.
func operate[T any](s *Session, body func(c *call) T) (_ T, err error) {
	defer s.leave(&err)
	s.space.Enter()
	return body(&call{Session: s}), nil
}

// finish writes a row's result to its "out", and refuses the arguments that were not read.
func (c *call) finish(result python.Value) python.Value {
	var out python.Value
	if i := slices.Index(c.params, "out"); i >= 0 && (c.read|c.tested)&(1<<i) == 0 {
		out = c.arg("out")
	}
	for i, v := range c.args {
		if (c.read|c.converted|c.tested)&(1<<i) == 0 && python.Given(v) {
			refuse("%s() does not support the argument '%s' here; leave it out", c.row.name(), c.params[i])
		}
	}
	if out != nil {
		return c.into(out, c.expression(result))
	}
	return result
}

// raw is an argument as it was given: nil if it was omitted, or if the signature lacks it.
func (c *call) raw(name string) python.Value {
	i := slices.Index(c.params, name)
	if i < 0 {
		return nil
	}
	c.read |= 1 << i
	return c.args[i]
}

// arg is an optional argument, or nil if it is omitted or None.
func (c *call) arg(name string) python.Value {
	if v := c.raw(name); python.Given(v) {
		return v
	}
	return nil
}

// has reports whether an argument is neither omitted nor None.
func (c *call) has(name string) bool {
	i := slices.Index(c.params, name)
	if i < 0 {
		return false
	}
	c.tested |= 1 << i
	return python.Given(c.args[i])
}

// need is an argument that cannot be left out here.
func (c *call) need(name string) python.Value {
	v := c.raw(name)
	if v == nil {
		fail(python.TypeError, "%s() missing required argument '%s'", c.row.name(), name)
	}
	return v
}

// array is an argument as np.asarray converts it.
func (c *call) array(name string) expr.Array {
	var number ndarray.Value
	i := slices.Index(c.params, name)
	if i < 0 || i >= maxLoose || !operandOf(c.args[i], false, &number) || number.Array != nil {
		return c.expression(c.need(name))
	}
	if c.converted |= 1 << i; c.loose[i] != nil {
		return c.loose[i].Expression()
	}
	return c.expression(c.args[i])
}

// operand is array, but a Python number stays weak.
func (c *call) operand(name string) expr.Array {
	if i := slices.Index(c.params, name); i >= 0 {
		if _, isArray := c.args[i].(*array); isArray {
			return c.array(name)
		}
	}
	return c.weak(c.need(name))
}

// optional is operand, or the zero Array if the argument is omitted or None.
func (c *call) optional(name string) expr.Array {
	if !c.has(name) {
		return expr.Array{}
	}
	return c.operand(name)
}

// operandOr is operand with a default.
func (c *call) operandOr(name string, otherwise expr.Array) expr.Array {
	if !c.has(name) {
		return otherwise
	}
	return c.operand(name)
}

// arrays is an argument that is a sequence of arrays, or a starred one.
func (c *call) arrays(name string) []expr.Array {
	return mapped(c.items(c.need(name)), c.expression)
}

// held is an argument as the script's own array, for what shares or changes its memory.
func (c *call) held(name string) *array { return c.asArray(c.need(name)) }

func (c *call) int(name string) int { return c.index(c.need(name)) }

func (c *call) intOr(name string, otherwise int) int {
	return must(c.th.IndexOr(c.raw(name), otherwise))
}

func (c *call) floatOr(name string, otherwise float64) float64 {
	if !c.has(name) {
		return otherwise
	}
	return c.float(c.arg(name))
}

// flag is an argument's truth, which is false if it is omitted.
func (c *call) flag(name string) bool { return c.flagOr(name, false) }

func (c *call) flagOr(name string, otherwise bool) bool {
	if c.raw(name) == nil {
		return otherwise
	}
	return must(c.th.Truth(c.raw(name)))
}

func (c *call) textOr(name, otherwise string) string {
	return must(c.th.TextOr(c.raw(name), otherwise))
}

// choice is an argument that must be one of some words. The first is the default.
func (c *call) choice(name string, words ...string) string {
	word := c.textOr(name, words[0])
	if !slices.Contains(words, word) {
		refuse("%s() takes one of %s as '%s', not %q", c.row.name(), fmt.Sprintf("%q", words), name, word)
	}
	return word
}

// ints is an argument that is an integer or a sequence of them. It is nil only if omitted or None.
func (c *call) ints(name string) []int {
	if !c.has(name) {
		return nil
	}
	return c.indices(c.arg(name))
}

// dtypeOr is the argument "dtype".
func (c *call) dtypeOr(otherwise tiles.DType) tiles.DType {
	if !c.has("dtype") {
		return otherwise
	}
	return c.toDType(c.arg("dtype"))
}

// cast converts x to the argument "dtype", if there is one.
func (c *call) cast(x expr.Array) expr.Array {
	if dtype := c.dtypeOr(0); dtype != 0 {
		return x.AsType(dtype)
	}
	return x
}

// alongAxis is x and the argument "axis", or x flattened and 0 if that is None.
// An omitted axis is otherwise, or None if there is no otherwise.
func (c *call) alongAxis(x expr.Array, otherwise ...int) (expr.Array, int) {
	switch axis := c.raw("axis"); {
	case python.Given(axis):
		return x, c.index(axis)
	case axis == nil && otherwise != nil:
		return x, otherwise[0]
	}
	return x.Ravel(), 0
}

func (c *call) index(v python.Value) int { return must(c.th.Index(v)) }

func (c *call) float(v python.Value) float64 {
	if a, ok := v.(*array); ok && (a.dtype.IsComplex() || a.dtype.IsTime()) {
		fail(python.TypeError, "must be real number, not %v", a.dtype)
	}
	return must(c.th.Float(v))
}

func (c *call) items(v python.Value) []python.Value { return must(c.th.Items(v)) }

// indices converts an integer, or a sequence of them.
func (c *call) indices(v python.Value) []int { return mapped(c.oneOrMany(v), c.index) }

// oneOrMany is the items of a sequence, or else v alone.
func (c *call) oneOrMany(v python.Value) []python.Value {
	if isSequence(v) {
		return c.items(v)
	}
	return []python.Value{v}
}

func isSequence(v python.Value) bool {
	switch v := v.(type) {
	case *array:
		return len(v.shape) > 0
	case python.Str, *archive, *labels:
		return false
	case python.Object:
		return v.IsSequence()
	case interface {
		python.Iterable
		python.HasLen
		python.HasGetItem
	}:
		return python.AsDict(v.(python.Value)) == nil
	}
	return false
}

// mapped converts each item. The result is not nil.
func mapped[From, To any](items []From, convert func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func intTuple(values []int) python.Tuple {
	return mapped(values, func(n int) python.Value { return python.Int(n) })
}

// placed gives x the script's place, and fails with its error.
func (c *call) placed(x expr.Array) expr.Array { return c.space.Placed(x) }

// shaped is placed, and finds a shape that depends on data.
func (c *call) shaped(x expr.Array) expr.Array { return c.space.Shaped(x) }

func (c *call) shapeOf(x expr.Array) []int { return must(c.shaped(x).Shape()) }

func (c *call) rankOf(x expr.Array) int { return len(c.shapeOf(x)) }

func (c *call) dtypeOf(x expr.Array) tiles.DType { return must(c.shaped(x).DType()) }

// result is x as the script's array or, if it has no axes, as a scalar.
func (c *call) result(x expr.Array) *array {
	a := c.newArray(x)
	if len(a.shape) == 0 && c.row != nil {
		if c.scalars == nil {
			c.scalars = map[*array]*ndarray.Array{}
		}
		c.scalars[a] = a.nd
	}
	return a.asScalar()
}

// asScalar makes a new array a scalar, if it has no axes.
func (a *array) asScalar() *array {
	if len(a.shape) > 0 {
		return a
	}
	if a.scalar = true; !a.isLazy() {
		// Reading it is no part of the call's recipe, which also needs the array.
		a.bits, a.nd, a.shape = a.nd.Peek(), nil, nil
	}
	return a
}

// results is a tuple with the result of each.
func (c *call) results(xs ...expr.Array) python.Tuple {
	c.madeAll = mapped(xs, func(x expr.Array) python.Value { return c.result(x) })
	return c.madeAll
}

// newArray is x as an array, whose order in memory follows the call's operands as NumPy's would.
func (c *call) newArray(x expr.Array) *array {
	x = c.shaped(x)
	if c.isRowMajor || !slices.ContainsFunc(c.operands, func(v ndarray.Value) bool { return !v.Array.IsRowMajor() }) {
		return c.inOrder(x, nil)
	}
	rank := c.rankOf(x) + len(c.dropped)
	alike := slices.DeleteFunc(slices.Clone(c.operands), func(v ndarray.Value) bool { return len(v.Array.Shape()) > rank })
	return c.inOrder(x, ndarray.OrderOf(rank, alike).Without(c.dropped))
}

// inOrder is x as an array with a given order in memory.
func (c *call) inOrder(x expr.Array, order ndarray.Order) *array {
	c.made = c.wrap(c.space.FromExpr(c.shaped(x), order))
	return c.made
}
