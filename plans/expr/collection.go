package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
)

// Expr is an [Array], a [Value], or a [List], [Tuple] or [Dict] of others.
// A runtime evaluates one through [Arrays] and [WithArrays], with all its arrays in one job.
type Expr interface {
	fmt.Stringer
	// mapArrays is a copy in which each array is changed, in order.
	mapArrays(change func(Array) Array) Expr
}

// List is a sequence of expressions.
type List []Expr

// Tuple is a group of expressions in which each place has its own meaning.
type Tuple []Expr

// Dict is expressions with names. Its order is that of the names.
type Dict map[string]Expr

// Value is something other than an array, which evaluation leaves as it is.
type Value struct{ V any }

// Arrays lists the arrays in an expression, in order.
func Arrays(e Expr) []Array {
	var arrays []Array
	mapArrays(e, func(a Array) Array {
		arrays = append(arrays, a)
		return a
	})
	return arrays
}

// WithArrays is a copy of e that holds other arrays, such as those that evaluating or rewriting
// [Arrays] gave. If their number is wrong, each array of the copy has an error.
func WithArrays[E Expr](e E, arrays []Array) E {
	if count := len(Arrays(e)); count != len(arrays) {
		err := fmt.Errorf("%w: %d arrays cannot replace %d", tiles.ErrValue, len(arrays), count)
		arrays = slices.Repeat([]Array{failed(op("with_arrays").place.String(), err)}, count)
	}
	changed, _ := mapArrays(e, func(Array) Array {
		next := arrays[0]
		arrays = arrays[1:]
		return next
	}).(E)
	return changed
}

func mapArrays(e Expr, change func(Array) Array) Expr {
	if e == nil {
		return nil
	}
	return e.mapArrays(change)
}

func mapEach(items []Expr, change func(Array) Array) []Expr {
	changed := make([]Expr, len(items))
	for i, item := range items {
		changed[i] = mapArrays(item, change)
	}
	return changed
}

func (a Array) mapArrays(change func(Array) Array) Expr { return change(a) }

func (v Value) mapArrays(func(Array) Array) Expr { return v }

func (l List) mapArrays(change func(Array) Array) Expr { return List(mapEach(l, change)) }

func (t Tuple) mapArrays(change func(Array) Array) Expr { return Tuple(mapEach(t, change)) }

func (d Dict) mapArrays(change func(Array) Array) Expr {
	changed := make(Dict, len(d))
	for _, name := range slices.Sorted(maps.Keys(d)) {
		changed[name] = mapArrays(d[name], change)
	}
	return changed
}

func (v Value) String() string { return fmt.Sprintf("%#v", v.V) }

func (l List) String() string { return "[" + joined(l) + "]" }

func (t Tuple) String() string { return "(" + joined(t) + ")" }

func (d Dict) String() string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(d)) {
		items = append(items, fmt.Sprintf("%q: %v", name, d[name]))
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func joined(items []Expr) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}
