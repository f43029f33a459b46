package bridge

import (
	"slices"
	"strconv"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
)

func (x *exchange) decodeAll(values []value) []python.Value {
	decoded := make([]python.Value, len(values))
	for i, v := range values {
		decoded[i] = x.decode(v)
	}
	return decoded
}

func (x *exchange) decode(v value) python.Value {
	float := func(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
	switch {
	case v.Array != nil:
		return x.decodeArray(v.Array)
	case v.Bool != nil:
		return python.Bool(*v.Bool)
	case v.Int != nil:
		return python.FromBig(v.Int)
	case v.Float != "":
		return python.Float(float(v.Float))
	case v.Complex != nil:
		return python.Complex(complex(float(v.Complex[0]), float(v.Complex[1])))
	case v.Str != nil:
		return python.Str(*v.Str)
	case v.Tuple != nil:
		return python.Tuple(x.decodeAll(v.Tuple))
	case v.List != nil:
		return python.NewList(x.decodeAll(v.List))
	case v.Dict != nil:
		d := python.NewDict()
		for _, entry := range v.Dict {
			ndarray.Check(d.SetItem(x.th, x.decode(entry[0]), x.decode(entry[1])))
		}
		return d
	case v.Slice != nil:
		return python.Slice{Start: x.decode(v.Slice[0]), Stop: x.decode(v.Slice[1]), Step: x.decode(v.Slice[2])}
	case v.Ellipsis:
		return python.Ellipsis
	case v.DType != "":
		return x.guest.DType(must(tiles.ParseDType(v.DType)))
	case v.Scalar != nil:
		return x.guest.Value(ndarray.NumberOf(tiles.WrapBytes(must(tiles.ParseDType(v.Scalar.DType)), v.Scalar.Bytes), 0))
	}
	return python.None
}

func (x *exchange) decodeArray(v *view) python.Value {
	dtype, from := must(tiles.ParseDType(v.DType)), x.request.Buffers[v.Buffer]
	for axis := range v.Strides {
		v.Strides[axis] /= dtype.Size()
	}
	o := operand{array: x.memories[v.Buffer].At(ndarray.Layout{
		DType: dtype, Offset: v.Offset / dtype.Size(), Shape: v.Shape, Strides: v.Strides, ReadOnly: v.ReadOnly,
	})}
	if !from.Sent {
		o.handle, o.array = from.Handle, x.current.recall(from.Handle, o.array)
	}
	o.value = x.guest.Value(o.array.Value())
	x.operands = append(x.operands, o)
	return o.value
}

func (x *exchange) encodeAll(values []python.Value) []value {
	encoded := make([]value, len(values))
	for i, v := range values {
		encoded[i] = x.encode(v)
	}
	return encoded
}

func (x *exchange) encode(v python.Value) value {
	float := func(f float64) string { return strconv.FormatFloat(f, 'g', -1, 64) }
	switch v := v.(type) {
	case python.Bool:
		return value{Bool: new(bool(v))}
	case python.Int, *python.BigInt:
		return value{Int: python.ToBig(v)}
	case python.Float:
		return value{Float: float(float64(v))}
	case python.Complex:
		return value{Complex: []string{float(real(v)), float(imag(v))}}
	case python.Str:
		return value{Str: new(string(v))}
	case python.Tuple:
		return value{Tuple: x.encodeAll(v)}
	case *python.List:
		return value{List: x.encodeAll(v.Items)}
	case python.Slice:
		return value{Slice: &[3]value{x.encode(v.Start), x.encode(v.Stop), x.encode(v.Step)}}
	case *python.Dict:
		entries := [][2]value{}
		for key, item := range v.All() {
			entries = append(entries, [2]value{x.encode(key), x.encode(item)})
		}
		return value{Dict: entries}
	}
	a, isScalar := x.guest.AsArray(v)
	switch dtype := x.guest.AsDType(v); {
	case a.Array != nil:
		return x.encodeArray(v, a.Array, isScalar)
	case a.OK():
		return value{Scalar: &scalar{a.DType.String(), a.Dense().Bytes()}}
	case dtype != 0:
		return value{DType: dtype.String()}
	case v.Type().Is(python.TupleType):
		return value{Tuple: x.encodeAll(must(x.th.Items(v))), Class: v.Type().ShortName()}
	case v != python.None:
		ndarray.Check(python.Refusef("the engine's '%s' cannot be given to Python", v.Type().Name))
	}
	return value{}
}

func (x *exchange) encodeArray(v python.Value, a *ndarray.Array, isScalar bool) value {
	if i := slices.IndexFunc(x.operands, func(o operand) bool { return o.value == v }); i >= 0 {
		return value{Operand: &i}
	}
	// Python has no handle on a buffer that it has sent, so a view of that is described as a new one.
	i := len(x.memories) - 1
	for i >= 0 && !x.memories[i].SharesBuffer(a) {
		i--
	}
	if i < 0 || i < len(x.request.Buffers) && x.request.Buffers[i].Sent {
		i = x.describeBuffer(a.Memory())
	}
	l := a.Layout()
	strides := make([]int, len(l.Strides))
	for axis, stride := range l.Strides {
		strides[axis] = stride * l.DType.Size()
	}
	return value{Array: &view{i, l.DType.String(), l.Offset * l.DType.Size(), l.Shape, strides, l.ReadOnly, isScalar}}
}

func (x *exchange) describeBuffer(memory *ndarray.Array) (index int) {
	b := buffer{DType: memory.DType().String(), Shape: memory.Shape(), Annotated: memory.IsAnnotated()}
	isSmall := len(b.Shape) == 0 || memory.Size()*memory.DType().Size() < x.Engine.LazyFrom && !b.Annotated && !(x.request.MayWait && memory.IsLazy())
	if b.Sent = isSmall && !x.request.Deferred; !b.Sent {
		b.Handle = x.hold(memory)
	}
	x.memories, x.reply.Buffers = append(x.memories, memory), append(x.reply.Buffers, b)
	return len(x.memories) - 1
}
