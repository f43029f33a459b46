package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
)

// A shortcut does a row's commonest calls by package ndarray's own operations, which need no graph for any shape.
// It runs none of the script's code. It declines all else, errors too, and the row's body then does the call.
type shortcut struct {
	// places has the place among the row's parameters of each that it reads. It declines a call that has any other.
	places []int
	others uint64
	run    func(s *Session, a *arguments) *array
	// runAny takes the place of run where the result is no array.
	runAny func(s *Session, a *arguments) python.Value
}

// arguments are those that a shortcut reads, in its own order. One that is omitted or None is nil.
type arguments struct {
	v      [4]python.Value
	isNone [4]bool
	row    *row
	lent   bool
}

func (k *shortcut) try(s *Session, r *row, args []python.Value, lent bool) python.Value {
	for i, v := range args {
		if v != nil && k.others>>i&1 != 0 && v != python.None {
			return nil
		}
	}
	a := &s.given
	a.row, a.lent = r, lent
	for i, place := range k.places {
		if a.v[i], a.isNone[i] = nil, place >= 0 && args[place] == python.None; place >= 0 && !a.isNone[i] {
			a.v[i] = args[place]
		}
	}
	if k.run == nil {
		return k.runAny(s, a)
	}
	return orNil(k.run(s, a))
}

// cut gives the rows with some names a shortcut that reads some parameters. A row may lack some of those.
func (t *table) cut(names, params string, k shortcut) {
	for name := range strings.FieldsSeq(names) {
		t.rows[slices.IndexFunc(t.rows, func(r *row) bool { return r.name() == name })].cut(params, k)
	}
}

func (r *row) cut(params string, k shortcut) {
	k.others = ^uint64(0)
	for param := range strings.FieldsSeq(params) {
		place := slices.Index(r.params, param)
		if k.places = append(k.places, place); place >= 0 {
			k.others &^= 1 << place
		}
	}
	r.shortcut = &k
	r.remember()
}

// rowMajorResults are the functions of numpy whose result's order in memory does not follow their arguments'.
const rowMajorResults = "dot matmul outer inner tensordot kron take repeat tile resize argsort argpartition lexsort searchsorted digitize " +
	"interp isin cov corrcoef tril triu compress choose argmin argmax nanargmin nanargmax vander"

func addShortcuts() {
	for _, t := range []*table{
		numpy, special, linalg, fft, scipyFFT, scipyLinalg, ndimage, signal, signalWindows, distance,
		normalStats, studentStats, chiSquareStats, arrayMethods, ufuncMethods,
	} {
		for _, r := range t.rows {
			r.remember()
			r.isPure = true
			r.isRowMajor = slices.Contains([]*table{linalg, scipyLinalg, ndimage, signal, distance}, t) || slices.Contains(strings.Fields(rowMajorResults), r.name())
			if r.isUfunc && len(r.params) > 0 && r.params[0] == "x" {
				r.cut("x x2 x3 out", shortcut{run: applyUfunc})
			} else if r.isUfunc {
				r.cut("x1 x2 x3 out", shortcut{run: applyUfunc})
			}
		}
	}
	numpy.cut("sum prod min max amin amax mean var std argmin argmax any all count_nonzero nansum nanmin nanmax", "a axis keepdims", shortcut{run: reduceDirectly})
	numpy.cut("where", "condition x y", shortcut{runAny: whereDirectly})
	numpy.cut("nonzero", "a", shortcut{runAny: nonzeroDirectly})
	numpy.cut("flatnonzero", "a", shortcut{run: flatNonzeroDirectly})
	numpy.cut("clip", "a a_min a_max out", shortcut{run: clipDirectly})
	arrayMethods.cut("clip", "a min max out", shortcut{run: clipDirectly})
	numpy.cut("dot", "a b", shortcut{run: dotDirectly})
	numpy.cut("matmul", "x1 x2", shortcut{run: dotDirectly})
	numpy.cut("outer", "a b", shortcut{run: outerDirectly})
	ufuncMethods.cut("outer", "ufunc A B", shortcut{run: func(s *Session, a *arguments) *array {
		return s.outer(s.functionOf(a.v[0].(*ufunc).row), a.v[1], a.v[2])
	}})
	numpy.cut("take", "a indices axis", shortcut{run: takeDirectly})
	numpy.cut("delete", "arr obj axis", shortcut{run: deleteDirectly})
	numpy.cut("bincount", "x weights minlength", shortcut{run: binCountDirectly})
	numpy.cut("fill_diagonal", "a val", shortcut{runAny: fillDiagonalDirectly})
	numpy.cut("copyto", "dst src", shortcut{runAny: func(s *Session, a *arguments) python.Value {
		if to, ok := a.v[0].(*array); ok && dtypeOfArray(a.v[1]) == to.dtype {
			return assignDirectly(s, a)
		}
		return nil
	}})
	arrayMethods.cut("fill", "a value", shortcut{runAny: func(s *Session, a *arguments) python.Value {
		if isSequence(a.v[1]) {
			return nil
		}
		return assignDirectly(s, a)
	}})
	ufuncMethods.cut("at", "ufunc a indices b", shortcut{runAny: atDirectly})
	addCreationShortcuts()
	addRandomShortcuts()
	troupe.cut("eager", "arrays", shortcut{run: func(s *Session, a *arguments) *array {
		if given := a.v[0].(python.Tuple); len(given) == 1 {
			if x, ok := given[0].(*array); ok && !x.isLazy() {
				if x.Hold(); x.nd != nil {
					s.space.Eager(x.nd)
				}
				return x
			}
		}
		return nil
	}})
}

// operandOf sets a zero operand to v, if that is an array or a Python number that needs no more than 64 bits.
func operandOf(v python.Value, lent bool, to *ndarray.Value) bool {
	switch v := v.(type) {
	case *array:
		to.Array, to.Bits, to.DType, to.Last = v.nd, v.bits, v.dtype, lent && v.Holds == 1
	case python.Float:
		to.Bits, to.DType, to.Weak = floatBits(float64(v)), tiles.Float64, true
	case python.Complex:
		to.Bits, to.DType, to.Weak = complexBits(complex128(v)), tiles.Complex128, true
	case python.Int:
		to.Bits, to.DType, to.Weak = intBits(int64(v)), tiles.Int64, true
	case python.Bool:
		if to.DType = tiles.Bool; v {
			to.Bits.Low = 1
		}
	default:
		return false
	}
	return true
}

// operand is operandOf, and takes lists of numbers too.
func (s *Session) operand(v python.Value, lent bool, to *ndarray.Value) bool {
	if operandOf(v, lent, to) {
		return true
	}
	if !isPlainSequence(v, maxRank) {
		return false
	}
	*to = s.bare.literal(v, 0).value()
	return true
}

// arrayOperand is operand for what has axes.
func (s *Session) arrayOperand(v python.Value, lent bool, to *ndarray.Value) bool {
	return s.operand(v, lent, to) && to.Array != nil && len(to.Array.Shape()) > 0
}

// plainInt is a Python integer, or one of NumPy's that is known.
func plainInt(v python.Value) (int, bool) {
	switch v := v.(type) {
	case python.Int:
		return int(v), true
	case *array:
		if v.nd == nil && v.dtype == tiles.Int64 {
			return int(v.bits.Low), true
		} else if v.nd == nil && isInteger(v.dtype) {
			n, ok := v.session.numberFrom(v.dtype, v.bits).(python.Int)
			return int(n), ok
		}
	}
	return 0, false
}

// plainInts appends a plainInt, or a tuple or list of them.
func plainInts(ints []int, v python.Value) (_ []int, ok bool) {
	items, isSequence := plainItems(v)
	if !isSequence {
		n, ok := plainInt(v)
		return append(ints, n), ok
	}
	for _, item := range items {
		n, ok := plainInt(item)
		if ints = append(ints, n); !ok {
			return nil, false
		}
	}
	return ints, true
}

func plainItems(v python.Value) (_ []python.Value, ok bool) {
	switch v := v.(type) {
	case python.Tuple:
		return v, true
	case *python.List:
		return v.Items, true
	}
	return nil, false
}

func (s *Session) functionOf(r *row) *ndarray.Function {
	state := s.stateOf(r)
	if state.function == nil {
		state.function = s.space.Ufunc(r.name())
	}
	return state.function
}

func applyUfunc(s *Session, a *arguments) *array {
	return s.apply(s.functionOf(a.row), a, a.row.arity)
}

// apply maps the first arguments, into the last if that is given.
func (s *Session) apply(f *ndarray.Function, a *arguments, arity int) *array {
	var args [3]ndarray.Value
	for i := range arity {
		if !s.operand(a.v[i], a.lent, &args[i]) {
			return nil
		}
	}
	if a.v[3] == nil {
		return s.take(f.Map(args[:arity]...))
	}
	out, ok := a.v[3].(*array)
	if !ok || out.scalar || !f.Into(out.nd, args[:arity]...) {
		return nil
	}
	out.Hold()
	return out
}

func clipDirectly(s *Session, a *arguments) *array {
	state := s.stateOf(a.row)
	if state.function == nil {
		state.function = s.space.Function(clipped)
	}
	return s.apply(state.function, a, 3)
}

func whereDirectly(s *Session, a *arguments) python.Value {
	if a.v[1] == nil && a.v[2] == nil {
		return nonzeroDirectly(s, a)
	}
	// Without axes the result is an array still.
	if mask, ok := a.v[0].(*array); !ok || len(mask.shape) == 0 {
		return nil
	}
	a.v[3] = nil
	return orNil(s.apply(s.space.Where(), a, 3))
}

func nonzeroDirectly(s *Session, a *arguments) python.Value {
	var x ndarray.Value
	if !s.arrayOperand(a.v[0], false, &x) {
		return nil
	}
	if indices := x.Array.Nonzero(); indices != nil {
		return python.Tuple(mapped(indices, func(nd *ndarray.Array) python.Value { return s.wrap(nd) }))
	}
	return nil
}

func flatNonzeroDirectly(s *Session, a *arguments) *array {
	var x ndarray.Value
	if !s.arrayOperand(a.v[0], false, &x) {
		return nil
	}
	flat := x.Array.Reshaped([]int{x.Array.Size()})
	if flat == nil {
		return nil
	}
	defer flat.Release()
	if indices := flat.Nonzero(); indices != nil {
		return s.wrap(indices[0])
	}
	return nil
}

func reduceDirectly(s *Session, a *arguments) *array {
	var x ndarray.Value
	var room [4]int
	var axes []int
	keepDims, ok := a.v[2].(python.Bool)
	if !ok && a.v[2] != nil || !s.arrayOperand(a.v[0], a.lent, &x) {
		return nil
	}
	name := a.row.name()
	if a.v[1] != nil {
		if _, isTuple := a.v[1].(python.Tuple); isTuple && strings.HasPrefix(name, "arg") || a.v[1].Type() == python.ListType {
			return nil
		}
		if axes, ok = plainInts(room[:0], a.v[1]); !ok {
			return nil
		}
	}
	state := s.stateOf(a.row)
	if state.reduction == nil {
		state.reduction = s.space.Reduction(strings.Replace(name, "am", "m", 1))
	}
	return s.take(state.reduction.Of(x, axes, bool(keepDims)))
}

func dotDirectly(s *Session, a *arguments) *array {
	var x, y ndarray.Value
	if !s.arrayOperand(a.v[0], a.lent, &x) || !s.arrayOperand(a.v[1], a.lent, &y) || len(y.Array.Shape()) > 2 && a.row.name() == "dot" {
		return nil
	}
	return s.take(s.space.MatMul(x, y))
}

func outerDirectly(s *Session, a *arguments) *array {
	x, isArray := a.v[0].(*array)
	y, alsoArray := a.v[1].(*array)
	if !isArray || !alsoArray || len(x.shape) != 1 || len(y.shape) != 1 {
		return nil
	}
	return s.outer(s.operators[python.Mul], x, y)
}

func (s *Session) outer(f *ndarray.Function, first, second python.Value) *array {
	var x, y ndarray.Value
	if !s.arrayOperand(first, false, &x) || !s.arrayOperand(second, false, &y) {
		return nil
	}
	return s.take(f.Outer(x.Array, y.Array))
}

func takeDirectly(s *Session, a *arguments) *array {
	var x, indices ndarray.Value
	if !s.arrayOperand(a.v[0], false, &x) || !s.arrayOperand(a.v[1], false, &indices) || !isInteger(indices.DType) || !x.Array.IsRowMajor() {
		return nil
	}
	if a.v[2] != python.Int(0) && (a.v[2] != nil || len(x.Array.Shape()) > 1) {
		return nil
	}
	return s.wrap(x.Array.Pick([]ndarray.Item{{Kind: ndarray.Indices, Array: indices.Array}}))
}

// deleteDirectly picks by a mask of what stays.
func deleteDirectly(s *Session, a *arguments) *array {
	x, isArray := a.v[0].(*array)
	axis, ok := plainInt(a.v[2])
	if !isArray || len(shapeOfLeaf(a.v[1])) != 1 || !ok && (a.v[2] != nil || len(x.shape) != 1) || axis < 0 || axis >= len(x.shape) {
		return nil
	}
	kept := s.wrap(s.space.Full(x.shape[axis:axis+1], nil, ndarray.Value{DType: tiles.Bool, Bits: intBits(1)}))
	if kept == nil {
		return nil
	}
	defer kept.Expire()
	if !kept.setDirectly([]python.Subscript{{Value: a.v[1]}}, python.Bool(false), false) {
		return nil
	}
	all := python.Subscript{Start: python.None, Stop: python.None, Step: python.None}
	return x.partDirectly(append(slices.Repeat([]python.Subscript{all}, axis), python.Subscript{Value: kept}))
}

// dtypeOfArray is 0 for what is none.
func dtypeOfArray(v python.Value) tiles.DType {
	if a, ok := v.(*array); ok {
		return a.dtype
	}
	return 0
}

// assignDirectly sets all of the first argument to the second.
func assignDirectly(_ *Session, a *arguments) python.Value {
	if to, ok := a.v[0].(*array); ok && to.setDirectly([]python.Subscript{{Value: python.Ellipsis}}, a.v[1], a.lent) {
		return python.None
	}
	return nil
}

func fillDiagonalDirectly(s *Session, a *arguments) python.Value {
	x, ok := a.v[0].(*array)
	if !ok || len(x.shape) != 2 || len(shapeOfLeaf(a.v[1])) > 1 {
		return nil
	}
	diagonal := x.nd.Diagonal()
	a.v[0] = s.wrap(diagonal)
	defer a.v[0].(*array).Expire()
	return assignDirectly(s, a)
}

func atDirectly(s *Session, a *arguments) python.Value {
	var indices, values ndarray.Value
	x, ok := a.v[1].(*array)
	if !ok || x.scalar || dtypeOfArray(a.v[2]) == 0 || !s.arrayOperand(a.v[2], false, &indices) || !s.operand(a.v[3], false, &values) ||
		!s.functionOf(a.v[0].(*ufunc).row).At(x.nd, []ndarray.Item{{Kind: ndarray.Indices, Array: indices.Array}}, values) {
		return nil
	}
	return python.None
}

func binCountDirectly(s *Session, a *arguments) *array {
	var x ndarray.Value
	weights := ndarray.Value{DType: tiles.Int64, Bits: intBits(1)}
	least, ok := plainInt(a.v[2])
	if a.v[1] != nil {
		weights = ndarray.Value{}
		if !s.arrayOperand(a.v[1], false, &weights) {
			return nil
		}
	}
	if !ok && a.v[2] != nil || least < 0 || !s.arrayOperand(a.v[0], false, &x) {
		return nil
	}
	return s.wrap(s.space.BinCount(x.Array, weights, least))
}
