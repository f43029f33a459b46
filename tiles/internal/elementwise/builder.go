package elementwise

import (
	"fmt"
	"math"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// value is a node's bits, read as a dtype. A complex value has a second node.
type value struct {
	node, imag int
	dtype      nd.DType
}

func (v value) as(t nd.DType) value { return value{node: v.node, dtype: t} }

// builder turns instructions into nodes.
type builder struct {
	nodes []node
	args  []nd.DType
	// unsupported records that a primitive was asked of operands it is not defined for.
	unsupported bool
}

func (b *builder) instruction(in *messages.Instruction, earlier []value) (value, error) {
	t := nd.DType(in.GetDtype())
	if !t.Valid() || messages.DType(t) != in.GetDtype() {
		return value{}, fmt.Errorf("%w: unknown dtype %d", nd.ErrType, in.GetDtype())
	}
	switch in.GetOp() {
	case opArg:
		return b.argument(t, in.GetArgs())
	case opConst:
		return b.constant(t.Stored(), in.GetBits()), nil
	}
	var room [3]value
	operands := room[:0]
	for _, k := range in.GetArgs() {
		if k < 0 || int(k) >= len(earlier) {
			return value{}, fmt.Errorf("%w: operand %d is not an earlier instruction", nd.ErrValue, k)
		}
		operands = append(operands, earlier[k])
	}
	v := b.lower(in.GetOp(), t.Stored(), operands)
	if b.unsupported || v.dtype != t.Stored() {
		dtypes := make([]nd.DType, len(operands))
		for i, operand := range operands {
			dtypes[i] = operand.dtype
		}
		return value{}, fmt.Errorf("%w: no such operation from %v to %v", nd.ErrType, dtypes, t)
	}
	return v, nil
}

func (b *builder) argument(t nd.DType, index []int32) (value, error) {
	if len(index) != 1 || index[0] < 0 || index[0] >= maxArgs {
		return value{}, fmt.Errorf("%w: want one index below %d, got %v", nd.ErrValue, maxArgs, index)
	}
	i := int(index[0])
	for len(b.args) <= i {
		b.args = append(b.args, 0)
	}
	if b.args[i] != 0 && b.args[i] != t {
		return value{}, fmt.Errorf("%w: argument %d is both %v and %v", nd.ErrType, i, b.args[i], t)
	}
	b.args[i] = t
	arg := b.add(node{op: opArg, result: t.Stored(), arg: i})
	if t.IsComplex() {
		return b.parts(arg), nil
	}
	return arg, nil
}

func (b *builder) add(n node) value {
	b.nodes = append(b.nodes, n)
	return value{node: len(b.nodes) - 1, dtype: n.result}
}

func (b *builder) constant(t nd.DType, bits uint64) value {
	if t.IsComplex() {
		width := 8 * t.Part().Size()
		return pair(b.constant(t.Part(), bits&(1<<width-1)), b.constant(t.Part(), bits>>width))
	}
	return b.add(node{op: opConst, result: t, bits: bits})
}

// number is the constant v, in any real dtype but float16.
func (b *builder) number(t nd.DType, v float64) value {
	switch t {
	case nd.Float32:
		return b.constant(t, uint64(math.Float32bits(float32(v))))
	case nd.Float64:
		return b.constant(t, math.Float64bits(v))
	}
	return b.constant(t, uint64(int64(v)))
}

// known is x's value, if it is a constant. An integer is read as unsigned.
func (b *builder) known(x value) (v float64, ok bool) {
	n := &b.nodes[x.node]
	switch x.dtype {
	case nd.Float32:
		v = float64(math.Float32frombits(uint32(n.bits)))
	case nd.Float64:
		v = math.Float64frombits(n.bits)
	default:
		v = float64(n.bits)
	}
	return v, n.op == opConst
}

// is reports whether x is the constant v.
func (b *builder) is(x value, v float64) bool {
	known, ok := b.known(x)
	return ok && known == v
}

// apply adds a primitive whose result has the dtype of its first operand.
func (b *builder) apply(op string, operands ...value) value {
	return b.primitive(op, operands[0].dtype, operands[0].dtype, operands...)
}

// test adds a comparison.
func (b *builder) test(op string, x, y value) value {
	return b.primitive(op, x.dtype, nd.Bool, x, y)
}

func (b *builder) where(condition, x, y value) value {
	return b.primitive(opWhere, unsigned(x.dtype), x.dtype, condition, x, y)
}

func (b *builder) primitive(op string, t, result nd.DType, operands ...value) value {
	if t == nd.Bool || t.Kind() == 'i' && signless(op) {
		t = unsigned(t)
	}
	n := node{op: op, dtype: t, result: result, operands: make([]int, len(operands))}
	for i, operand := range operands {
		n.operands[i] = operand.node
	}
	if op == opCast {
		n.kernel = castKernel(t, result)
	} else if found := kernels[t]()[op]; found.arity == len(operands) {
		n.kernel = found.kernel
	}
	b.unsupported = b.unsupported || n.kernel == nil
	return b.add(n)
}

// signless reports whether op does the same to signed and unsigned integers.
func signless(op string) bool {
	switch op {
	case "add", "subtract", "multiply", "square", "equal", "not_equal",
		"bitwise_and", "bitwise_or", "bitwise_xor", "left_shift":
		return true
	}
	return false
}

func unsigned(t nd.DType) nd.DType {
	return [...]nd.DType{1: nd.Uint8, 2: nd.Uint16, 4: nd.Uint32, 8: nd.Uint64}[t.Size()]
}

func signed(t nd.DType) nd.DType {
	return [...]nd.DType{1: nd.Int8, 2: nd.Int16, 4: nd.Int32, 8: nd.Int64}[t.Size()]
}
