package jinja

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A call has the arguments of a function. The subject is a method's receiver, or a filter's input.
type call struct {
	*machine
	subject    Value
	positional []Value
	named      *Dict
}

func (c call) arg(index int, name string, otherwise Value) Value {
	if index < len(c.positional) {
		return c.positional[index]
	}
	return c.get(c.named, name, otherwise)
}

var (
	globals              map[string]Value
	dictMethods, filters map[string]function
)

// The tables' functions lead back to them, so they cannot be initial values.
func init() {
	globals = map[string]Value{
		"range": function(integers), "strftime_now": function(strftimeNow),
		"dict":      function(func(c call) Value { return c.merged() }),
		"namespace": function(func(c call) Value { return namespace{c.merged()} }),
		"raise_exception": function(func(c call) Value {
			fail("it refuses the messages: %.300q", c.text(c.arg(0, "message", nil)))
			return nil
		}),
	}
	dictMethods = map[string]function{
		"items":  items,
		"keys":   func(c call) Value { return as[*Dict](c.subject).Keys },
		"values": func(c call) Value { return as[*Dict](c.subject).Values },
		"get":    func(c call) Value { return c.get(as[*Dict](c.subject), c.arg(0, "", nil), c.arg(1, "", nil)) },
	}
	filters = map[string]function{
		"trim": stripper(strings.TrimFunc), "replace": replace, "indent": indent, "tojson": toJSON,
		"lower": mapper(strings.ToLower), "upper": mapper(strings.ToUpper), "capitalize": mapper(capitalized), "title": mapper(titled),
		"length": length, "count": length, "default": orDefault, "d": orDefault, "items": items, "map": mapped, "int": toInt, "float": toFloat, "unique": unique,
		"select": selector(false, true), "reject": selector(false, false), "selectattr": selector(true, true), "rejectattr": selector(true, false),
		"string":  func(c call) Value { return c.self() },
		"safe":    func(c call) Value { return c.self() },
		"list":    func(c call) Value { return c.elements(c.subject) },
		"first":   func(c call) Value { return c.item(c.elements(c.subject), 0) },
		"last":    func(c call) Value { return c.item(c.elements(c.subject), -1) },
		"min":     func(c call) Value { return c.item(c.sortedBy(c.elements(c.subject), folded), 0) },
		"max":     func(c call) Value { return c.item(c.sortedBy(c.elements(c.subject), folded), -1) },
		"reverse": func(c call) Value { return c.slice(c.subject, []Value{nil, nil, -1}) },
		"join": func(c call) Value {
			return c.join(c.picked(c.arg(1, "attribute", nil), nil), c.text(c.arg(0, "d", "")))
		},
		"dictsort": func(c call) Value {
			c.refuseArguments("dictsort")
			return c.sortedBy(c.elements(items(c)), func(pair Value) Value { return folded(c.item(pair, 0)) })
		},
		"sort": func(c call) Value {
			order := c.sortedBy(c.elements(c.subject), func(v Value) Value { return folded(c.follow(v, c.arg(2, "attribute", nil))) })
			if truth(c.arg(0, "reverse", false)) {
				slices.Reverse(order)
			}
			return order
		},
	}
}

func filter(name string) function {
	if filters[name] == nil {
		fail("troupe's templates have no filter %.40q", name)
	}
	return filters[name]
}

func (c call) refuseArguments(name string) {
	if len(c.positional)+len(c.named.Keys) > 0 {
		fail("troupe's %s takes no arguments", name)
	}
}

func (m *machine) is(test string, v, argument Value) bool {
	switch test {
	case "defined", "undefined":
		return is[undefined](v) == (test == "undefined")
	case "none":
		return v == nil
	case "true", "false":
		return v == (test == "true")
	case "boolean":
		return is[bool](v)
	case "integer":
		return is[int](v)
	case "float":
		return is[float64](v)
	case "number":
		return is[bool](v) || is[int](v) || is[float64](v)
	case "string":
		return is[string](v)
	case "mapping":
		return is[*Dict](v)
	case "callable":
		return is[function](v)
	case "iterable", "sequence":
		return is[string](v) || is[[]Value](v) || is[*Dict](v) || is[undefined](v)
	case "odd", "even":
		return truth(m.operate("%", v, 2)) == (test == "odd")
	case "divisibleby":
		return !truth(m.operate("%", v, argument))
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return m.holds(test, v, argument)
	}
	if comparisons[test] == "" {
		fail("troupe's templates have no test %.40q", test)
	}
	return m.holds(comparisons[test], v, argument)
}

var comparisons = map[string]string{"eq": "==", "equalto": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

func integers(c call) Value {
	start, stop, step := 0, as[int](c.arg(0, "", nil)), as[int](c.arg(2, "", 1))
	if len(c.positional) > 1 {
		start, stop = stop, as[int](c.positional[1])
	}
	var list []Value
	for i := start; step >= 0 && i < stop || step < 0 && i > stop; i += step {
		c.spend(1, stepCost)
		list = append(list, i)
	}
	return list
}

// merged is a new mapping, of the first argument's items and the named arguments.
func (c call) merged() *Dict {
	d := &Dict{}
	for _, from := range []*Dict{as[*Dict](c.arg(0, "", &Dict{})), c.named} {
		for i, key := range from.Keys {
			c.put(d, key, from.Values[i])
		}
	}
	return d
}

func items(c call) Value {
	var pairs []Value
	if !is[undefined](c.subject) {
		d := as[*Dict](c.subject)
		for i, key := range d.Keys {
			pairs = append(pairs, []Value{key, d.Values[i]})
		}
	}
	return pairs
}

func length(c call) Value {
	if text, ok := c.subject.(string); ok {
		return utf8.RuneCountInString(text)
	}
	return len(c.elements(c.subject))
}

func orDefault(c call) Value {
	if is[undefined](c.subject) || truth(c.arg(1, "boolean", false)) && !truth(c.subject) {
		return c.arg(0, "default_value", "")
	}
	return c.subject
}

func (c call) number() (x float64, ok bool) {
	if x, ok = numeric(c.subject); ok {
		return x, true
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(c.self()), 64)
	return x, err == nil
}

func toInt(c call) Value {
	if x, ok := c.number(); ok {
		return whole(x)
	}
	return c.arg(0, "default", 0)
}

func toFloat(c call) Value {
	if x, ok := c.number(); ok {
		return x
	}
	return c.arg(0, "default", 0.0)
}

// folded is a value as filters compare it, without case.
func folded(v Value) Value {
	if text, ok := v.(string); ok {
		return strings.ToLower(text)
	}
	return v
}

func (m *machine) sortedBy(list []Value, key func(Value) Value) []Value {
	return slices.SortedStableFunc(slices.Values(list), func(a, b Value) int {
		a, b = key(a), key(b)
		m.spend(1, shallowWeight(b))
		return m.compare(a, b)
	})
}

func unique(c call) Value {
	c.refuseArguments("unique")
	seen := &Dict{}
	for _, element := range c.elements(c.subject) {
		if c.spend(1, shallowWeight(element)); c.find(seen, folded(element)) < 0 {
			c.put(seen, folded(element), element)
		}
	}
	return seen.Values
}

// follow takes the items that a path with dots names, unless that is nil.
func (m *machine) follow(v, path Value) Value {
	if path == nil {
		return v
	}
	for key := range strings.SplitSeq(m.text(path), ".") {
		m.spend(1, stepCost+len(key))
		if index, err := strconv.Atoi(key); err == nil {
			v = m.item(v, index)
		} else {
			v = m.item(v, key)
		}
	}
	return v
}

// picked follows a path from each of the subject's elements. An undefined result is replaced, unless by nil.
func (c call) picked(path, otherwise Value) (list []Value) {
	for _, element := range c.elements(c.subject) {
		if element = c.follow(element, path); is[undefined](element) && otherwise != nil {
			element = otherwise
		}
		list = append(list, element)
	}
	return list
}

func mapped(c call) Value {
	defer c.descend()()
	if !truth(c.subject) {
		return []Value{}
	}
	if len(c.positional) == 0 {
		return c.picked(c.get(c.named, "attribute", nil), c.get(c.named, "default", nil))
	}
	var list []Value
	for _, element := range c.elements(c.subject) {
		c.spend(1, shallowWeight(element))
		list = append(list, c.eval(func(m *machine) Value {
			return filter(as[string](c.positional[0]))(call{m, element, c.positional[1:], c.named})
		}))
	}
	return list
}

// selector keeps the elements for which a test of them, or of an attribute, has the wanted outcome.
func selector(byAttribute, wanted bool) function {
	return func(c call) Value {
		var path Value
		var list []Value
		if !truth(c.subject) {
			return list
		}
		if byAttribute && len(c.positional) > 0 {
			path, c.positional = c.positional[0], c.positional[1:]
		}
		for _, element := range c.elements(c.subject) {
			v, argument := c.follow(element, path), c.arg(1, "", nil)
			passes := truth(v)
			if c.spend(1, shallowWeight(v)+shallowWeight(argument)); len(c.positional) > 0 {
				passes = c.is(as[string](c.positional[0]), v, argument)
			}
			if passes == wanted {
				list = append(list, element)
			}
		}
		return list
	}
}
