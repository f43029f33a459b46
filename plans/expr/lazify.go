package expr

import (
	"reflect"

	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Lazify lifts a Go value into an expression. An Expr stays as it is. An int, a float64 or a complex128 is
// a weak scalar; another number, a slice of numbers or a *tiles.Dense is an [Array]. Another slice
// is a [List], a Go array a [Tuple] and a map from strings a [Dict], each of its lifted
// items. Anything else is a [Value].
func Lazify(v any) Expr { return op("array").lazify(v) }

func (c call) lazify(v any) Expr {
	switch v := v.(type) {
	case Expr:
		return v
	case int:
		return c.leaf(func() *node { return ops.Int(v) })
	case float64:
		return c.leaf(func() *node { return ops.Float(v) })
	case complex128:
		return c.leaf(func() *node { return ops.Complex(v) })
	case *tiles.Dense:
		return c.leaf(func() *node { return fromDense(v) })
	}
	value := reflect.ValueOf(v)
	switch kind := value.Kind(); {
	case dtypesByKind[kind] != 0:
		return c.lazify(denseOf(dtypesByKind[kind], func(int) reflect.Value { return value }))
	case kind == reflect.Slice && dtypesByKind[value.Type().Elem().Kind()] != 0:
		return c.lazify(denseOf(dtypesByKind[value.Type().Elem().Kind()], value.Index, value.Len()))
	case kind == reflect.Slice:
		return List(c.lazifyItems(value))
	case kind == reflect.Array:
		return Tuple(c.lazifyItems(value))
	case kind == reflect.Map && value.Type().Key().Kind() == reflect.String:
		dict := Dict{}
		for name, item := range value.Seq2() {
			dict[name.String()] = c.lazify(item.Interface())
		}
		return dict
	}
	return Value{v}
}

func (c call) lazifyItems(sequence reflect.Value) []Expr {
	items := make([]Expr, sequence.Len())
	for i := range items {
		items[i] = c.lazify(sequence.Index(i).Interface())
	}
	return items
}

var dtypesByKind = map[reflect.Kind]tiles.DType{
	reflect.Bool: tiles.Bool, reflect.Float32: tiles.Float32, reflect.Float64: tiles.Float64,
	reflect.Complex64: tiles.Complex64, reflect.Complex128: tiles.Complex128,
	reflect.Int: tiles.Int64, reflect.Int8: tiles.Int8, reflect.Int16: tiles.Int16, reflect.Int32: tiles.Int32, reflect.Int64: tiles.Int64,
	reflect.Uint: tiles.Uint64, reflect.Uint8: tiles.Uint8, reflect.Uint16: tiles.Uint16, reflect.Uint32: tiles.Uint32, reflect.Uint64: tiles.Uint64,
}

func denseOf(dtype tiles.DType, element func(i int) reflect.Value, shape ...int) *tiles.Dense {
	d := tiles.NewDense(dtype, shape...)
	for i := range d.Size() {
		switch v := element(i); {
		case v.CanFloat():
			d.SetFloat64(i, v.Float())
		case v.CanComplex():
			d.SetComplex128(i, v.Complex())
		case v.CanInt():
			d.SetInt64(i, v.Int())
		case v.CanUint():
			d.SetInt64(i, int64(v.Uint()))
		case v.Bool():
			d.SetInt64(i, 1)
		}
	}
	return d
}
