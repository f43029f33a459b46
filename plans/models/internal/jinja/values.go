package jinja

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Value is nil, a bool, an int, a float64, a string, a []Value or a *[Dict]. Tuples are lists.
type Value any

// Dict keeps its keys in order.
type Dict struct{ Keys, Values []Value }

type (
	// undefined is false and empty, and fails in any other use.
	undefined struct{ name string }
	// A namespace is the one value that can be changed.
	namespace struct{ *Dict }
	function  func(call) Value
)

func typeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "none"
	case undefined:
		return v.name + ", which is undefined"
	case bool:
		return "a boolean"
	case int:
		return "an integer"
	case float64:
		return "a float"
	case string:
		return "a string"
	case []Value:
		return "a list"
	case *Dict:
		return "a mapping"
	case function:
		return "a function"
	}
	return "a namespace"
}

func as[T Value](v Value) T {
	t, ok := v.(T)
	if !ok {
		fail("expected %s, and found %s", typeName(t), typeName(v))
	}
	return t
}

func is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

func shallowWeight(v Value) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case []Value:
		return elementCost * len(v)
	case *Dict:
		return 2 * elementCost * len(v.Keys)
	}
	return 0
}

// weight is for the caller's variables, which share no parts.
func weight(v Value) int {
	total := shallowWeight(v)
	if d, ok := v.(*Dict); ok {
		v = d.Values
	}
	parts, _ := v.([]Value)
	for _, part := range parts {
		total += weight(part)
	}
	return total
}

func truth(v Value) bool {
	switch v.(type) {
	case nil, undefined:
		return false
	case string, []Value, *Dict:
		return shallowWeight(v) > 0
	}
	x, isNumber := numeric(v)
	return x != 0 || !isNumber
}

func numeric(v Value) (x float64, ok bool) {
	switch v := v.(type) {
	case bool:
		if v {
			x = 1
		}
		return x, true
	case int:
		return float64(v), true
	}
	x, ok = v.(float64)
	return x, ok
}

func (m *machine) find(d *Dict, key Value) int {
	return slices.IndexFunc(d.Keys, func(k Value) bool { return m.equal(k, key) })
}

func (m *machine) put(d *Dict, key, value Value) {
	if i := m.find(d, key); i >= 0 {
		d.Values[i] = value
		return
	}
	d.Keys, d.Values = append(d.Keys, key), append(d.Values, value)
}

func (m *machine) get(d *Dict, key, otherwise Value) Value {
	if i := m.find(d, key); i >= 0 {
		return d.Values[i]
	}
	return otherwise
}

// dict takes keys and values in turn.
func (m *machine) dict(pairs []Value) *Dict {
	d := &Dict{}
	for pair := range slices.Chunk(pairs, 2) {
		m.put(d, pair[0], pair[1])
	}
	return d
}

// elements are those that a loop visits. They must not be changed.
func (m *machine) elements(v Value) (elements []Value) {
	switch v := v.(type) {
	case undefined:
	case *Dict:
		elements = v.Keys
	case string:
		m.spend(len(v), 2*elementCost)
		elements = values(strings.Split(v, ""))
	default:
		elements = as[[]Value](v)
	}
	return elements
}

func values(texts []string) []Value {
	list := make([]Value, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// attribute prefers a method to an item.
func (m *machine) attribute(v Value, name string) Value {
	var method function
	switch v.(type) {
	case string:
		method = stringMethods[name]
	case *Dict:
		method = dictMethods[name]
	}
	if m.spend(1, len(name)); method == nil {
		return m.item(v, name)
	}
	return function(func(c call) Value {
		c.subject = v
		c.spend(1, shallowWeight(v))
		return method(c)
	})
}

func (m *machine) item(v, key Value) Value {
	name, _ := key.(string)
	switch v := v.(type) {
	case undefined:
		fail("%s is undefined", v.name)
	case *Dict:
		return m.get(v, key, undefined{name})
	case namespace:
		return m.get(v.Dict, key, undefined{name})
	case turn:
		return v.attribute(name)
	case string, []Value:
		if index, ok := key.(int); ok {
			if all := m.elements(v); -len(all) <= index && index < len(all) {
				return all[(index+len(all))%len(all)]
			}
			name = "an element"
		}
	}
	return undefined{name}
}

func (m *machine) slice(v Value, bounds []Value) Value {
	if text, ok := v.(string); ok {
		m.spend(len(text), 8)
		return string(sliced([]rune(text), bounds))
	}
	return sliced(as[[]Value](v), bounds)
}

func sliced[T any](all []T, bounds []Value) (part []T) {
	step, ends, least := 1, [2]int{0, len(all)}, 0
	if bounds[2] != nil {
		step = min(max(as[int](bounds[2]), -len(all)-1), len(all)+1)
	}
	if step == 0 {
		fail("a slice's step is 0")
	} else if step < 0 {
		ends, least = [2]int{len(all) - 1, -1}, -1
	}
	for i, bound := range bounds[:2] {
		if bound != nil {
			if ends[i] = as[int](bound); ends[i] < 0 {
				ends[i] += len(all)
			}
			ends[i] = min(max(ends[i], least), len(all)+least)
		}
	}
	for i := ends[0]; cmp.Compare(ends[1], i) == cmp.Compare(step, 0); i += step {
		part = append(part, all[i])
	}
	return part
}

func (m *machine) equal(a, b Value) bool {
	defer m.descend()()
	switch a := a.(type) {
	case nil:
		return b == nil
	case undefined:
		return is[undefined](b)
	case string:
		m.spend(1, len(a))
		return b == a
	case []Value:
		other, ok := b.([]Value)
		return ok && slices.EqualFunc(a, other, m.equal)
	case *Dict:
		other, ok := b.(*Dict)
		return ok && len(a.Keys) == len(other.Keys) &&
			slices.EqualFunc(a.Keys, a.Values, func(key, value Value) bool { return m.equal(value, m.get(other, key, undefined{})) })
	}
	x, isNumber := numeric(a)
	y, ok := numeric(b)
	return isNumber && ok && x == y
}

func (m *machine) compare(a, b Value) int {
	if m.spend(1, stepCost+shallowWeight(a)); is[string](a) {
		return cmp.Compare(as[string](a), as[string](b))
	}
	x, y := numbers("<", a, b)
	return cmp.Compare(x, y)
}

func numbers(operator string, a, b Value) (x, y float64) {
	x, isNumber := numeric(a)
	y, ok := numeric(b)
	if !isNumber || !ok {
		fail("%s cannot take %s and %s", operator, typeName(a), typeName(b))
	}
	return x, y
}

func (m *machine) holds(operator string, a, b Value) bool {
	switch operator {
	case "==", "!=":
		return m.equal(a, b) == (operator == "==")
	case "in", "not":
		if text, ok := b.(string); ok {
			return strings.Contains(text, as[string](a)) == (operator == "in")
		}
		return slices.ContainsFunc(m.elements(b), func(element Value) bool { return m.equal(a, element) }) == (operator == "in")
	}
	// Its sign's character must be one of the operator's.
	return strings.IndexByte(operator, "<=>"[m.compare(a, b)+1]) >= 0
}

func (m *machine) operate(operator string, a, b Value) Value {
	switch sequence := is[string](a) || is[[]Value](a); {
	case operator == "~":
		return m.text(a) + m.text(b)
	case operator == "+" && is[string](a):
		return as[string](a) + as[string](b)
	case operator == "+" && sequence:
		return slices.Concat(as[[]Value](a), as[[]Value](b))
	case operator == "*" && is[int](a) && is[string](b):
		return m.operate(operator, b, a)
	case operator == "*" && sequence:
		times := max(as[int](b), 0)
		if m.spend(times, 1+shallowWeight(a)); is[string](a) {
			return strings.Repeat(as[string](a), times)
		}
		return slices.Repeat(as[[]Value](a), times)
	}
	x, y := numbers(operator, a, b)
	if y == 0 && strings.ContainsAny(operator, "/%") {
		fail("division by zero")
	}
	result := operations[operator](x, y)
	if operator == "/" || is[float64](a) || is[float64](b) || result != math.Trunc(result) {
		return result
	}
	return whole(result)
}

func whole(x float64) int {
	if !(math.Abs(x) < 1<<53) {
		fail("%w: %g is too large for an integer", ErrLimit, x)
	}
	return int(x)
}

var operations = map[string]func(x, y float64) float64{
	"+":  func(x, y float64) float64 { return x + y },
	"-":  func(x, y float64) float64 { return x - y },
	"*":  func(x, y float64) float64 { return x * y },
	"/":  func(x, y float64) float64 { return x / y },
	"//": func(x, y float64) float64 { return math.Floor(x / y) },
	"%":  func(x, y float64) float64 { return x - y*math.Floor(x/y) },
	"**": math.Pow,
}
