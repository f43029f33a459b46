package expr_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

// oddArguments draws arguments of any type, most of which make no sense.
type oddArguments struct {
	*rand.Rand
	pools map[reflect.Type]reflect.Value
}

func newOddArguments() oddArguments {
	count := func(shape ...int) expr.Array { return expr.Count(tiles.Float64, shape...) }
	o := oddArguments{rand.New(rand.NewPCG(1, 2)), map[reflect.Type]reflect.Value{}}
	for _, pool := range []any{
		[]bool{false, true},
		[]int{0, 0, 1, 1, 2, 3, -1, -2, 99, 1 << 40, math.MaxInt, math.MinInt},
		[]float64{0, 1, 0.5, -1, 1e300, math.NaN(), math.Inf(1)},
		[]string{"", "?", "add", "sum", "cumsum", "same", "full", "constant", "wrap", "bounds", "ij,jk", "ii->i"},
		[]tiles.DType{0, 0, tiles.Bool, tiles.Int8, tiles.Float64, tiles.Float64, tiles.Complex64, tiles.Datetime64(tiles.Day), tiles.Timedelta64(0), 99},
		[]tiles.Unit{tiles.Generic, tiles.Month, tiles.Nanosecond, 11, 255},
		[]time.Time{{}, time.Unix(1e9, 1)},
		[]*tiles.Dense{nil, {}, tiles.NewDense(tiles.Int8, 2)},
		[]*big.Int{nil, new(big.Int).Lsh(big.NewInt(1), 2000)},
		[]expr.Index{nil, expr.Whole(), expr.NewAxis(), expr.Ellipsis(), expr.Int(7), expr.Slice(0, 1, 0), expr.Slice(math.MaxInt, 0, -math.MaxInt), expr.Array{}},
		[]expr.Array{
			{}, expr.Int(1), expr.Float(0.5), count(), count(0), count(3), count(3), count(3, 3), count(3, 3), count(0, 3), count(2, 3), count(1, 1, 3, 3),
			expr.Count(tiles.Int64, 3), expr.Ones(tiles.Bool, 3), count(3).Index(count(3).Gt(expr.Int(0))),
			expr.Complex(1i), count(3).Mul(expr.Complex(1i)), count(3, 3).AsType(tiles.Complex64), count(0).AsType(tiles.Complex128),
			expr.Datetime("2024"), count(3).AsType(tiles.Datetime64(tiles.Day)), count(3, 3).AsType(tiles.Timedelta64(tiles.Second)),
		},
	} {
		o.pools[reflect.TypeOf(pool).Elem()] = reflect.ValueOf(pool)
	}
	return o
}

func (o oddArguments) draw(t reflect.Type) reflect.Value {
	if pool, ok := o.pools[t]; ok {
		return pool.Index(o.IntN(pool.Len()))
	}
	v := reflect.New(t).Elem()
	switch t.Kind() {
	case reflect.Slice:
		for range o.IntN(3) {
			v = reflect.Append(v, o.draw(t.Elem()))
		}
	case reflect.Array:
		for i := range v.Len() {
			v.Index(i).Set(o.draw(t.Elem()))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() && o.IntN(3) == 0 {
				v.Field(i).Set(o.draw(t.Field(i).Type))
			}
		}
	}
	return v
}

func TestNoArgumentCausesAPanic(t *testing.T) {
	functions := map[string]reflect.Value{}
	for _, f := range []any{
		expr.Apply, expr.Arange[int], expr.Arrays, expr.BigInt, expr.ColumnStack, expr.Concatenate, expr.CosineWindow, expr.Count,
		expr.DAG, expr.Einsum, expr.Eye, expr.FromDense, expr.FromSlice[float64], expr.FromSource, expr.Full, expr.HStack,
		expr.Histogram2D, expr.Lazify, expr.LexSort, expr.Linspace, expr.Listing, expr.Loop, expr.Map, expr.MeshGrid, expr.Ones,
		expr.OuterProduct, expr.Read, expr.ResultType, expr.Rewrite, expr.Shuffle, expr.Stack, expr.Structure, expr.VStack, expr.Where,
		expr.ArangeTimes, expr.Datetime, expr.FromParts, expr.FromTimes, expr.Timedelta,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()
		functions[name[strings.LastIndex(name, "/")+1:]] = reflect.ValueOf(f)
	}
	for _, receiver := range []reflect.Type{reflect.TypeFor[expr.Array](), reflect.TypeFor[expr.Primitive]()} {
		for i := range receiver.NumMethod() {
			functions[receiver.Name()+"."+receiver.Method(i).Name] = receiver.Method(i).Func
		}
	}
	random := reflect.ValueOf(expr.NewRandom(1))
	for i := range random.NumMethod() {
		functions["Random."+random.Type().Method(i).Name] = random.Method(i)
	}
	for name, f := range functions {
		t.Run(name, func(t *testing.T) {
			odd, args := newOddArguments(), make([]reflect.Value, f.Type().NumIn())
			defer func() {
				if reason := recover(); reason != nil {
					t.Errorf("panic with %s: %v\n%s", describe(args), reason, debug.Stack())
				}
			}()
			call := f.Call
			if f.Type().IsVariadic() {
				call = f.CallSlice
			}
			for range 200 {
				for i := range args {
					args[i] = odd.draw(f.Type().In(i))
				}
				if a, ok := call(args)[0].Interface().(expr.Array); ok && !testing.Short() {
					if err := evaluateIfSmall(t, a); err != nil && strings.Contains(err.Error(), "panic") {
						t.Fatalf("panic with %s: %v", describe(args), err)
					}
				}
			}
		})
	}
}

func evaluateIfSmall(t *testing.T, a expr.Array) error {
	for _, step := range expr.DAG(a) {
		if size, err := step.Size(); err != nil || size > 1000 {
			return nil
		}
	}
	_, err := plantest.Glom(t, plans.Options{}, a)
	return err
}

func describe(args []reflect.Value) (text string) {
	for _, arg := range args {
		text += fmt.Sprintf("%+v; ", arg.Interface())
	}
	return text
}
