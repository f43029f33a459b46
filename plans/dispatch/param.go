package dispatch

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

var (
	int32Range   = [2]json.Number{"-2147483648", "2147483647"}
	float32Range = [2]json.Number{"-3.40282e+38", "3.40282e+38"}
)

// A param is a model's parameter. Its values are a bool, a string or a [json.Number].
type param struct {
	member
	name, kind string
	otherwise  any
	bounds     [2]json.Number
	// enum maps labels to values.
	enum *object
}

func readParam(section fields, name string) param {
	f := section.child(name)
	p := param{member: readMember(f), name: name, kind: f.oneOf("type", "int", "float", "bool", "string", "enum")}
	switch p.kind {
	case "int":
		p.bounds = readBounds(f, int32Range)
	case "float":
		p.bounds = readBounds(f, float32Range)
	case "enum":
		p.enum = readEnum(f)
	}
	if *f.mistake != nil {
		return p
	}
	var ok bool
	if p.otherwise, ok = p.accept(f.values["default"]); !ok {
		f.refuse("default", p.allowed())
	}
	f.set("default", p.otherwise)
	return p
}

func readBounds(f fields, bounds [2]json.Number) [2]json.Number {
	for i, key := range []string{"min", "max"} {
		f.setDefault(key, bounds[i])
		if bounds[i] = field[json.Number](f, key, "a number"); exactly(string(bounds[i])) == nil {
			f.refuse(key, "a finite number")
		}
	}
	if *f.mistake == nil && exactly(string(bounds[0])).Cmp(exactly(string(bounds[1]))) > 0 {
		f.refuse("max", fmt.Sprintf("a number from the min of %s up", bounds[0]))
	}
	return bounds
}

func readEnum(f fields) *object {
	if _, isList := f.values["enum"].([]any); isList {
		enum, values := newObject(), f.list("enum")
		for _, key := range values.keys {
			enum.set(values.word(key), values.values[key])
		}
		f.set("enum", enum)
	}
	enum, ok := f.values["enum"].(*object)
	if !ok || len(enum.keys) == 0 {
		f.fail("enum", "has no values; give a list of them, or a map from label to value")
		return nil
	}
	each(f.child("enum"), fields.word)
	return enum
}

// exactly is a finite decimal number, or nil. Integers of 64 bits lose nothing.
func exactly(text string) *big.Float {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return new(big.Float).SetInt64(n)
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return new(big.Float).SetUint64(n)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	return big.NewFloat(f)
}

// accept turns a value, or its text, into the form that the model is given.
func (p *param) accept(value any) (_ any, ok bool) {
	switch value.(type) {
	case nil, *object, []any:
		return nil, false
	}
	text := textOf(value)
	switch p.kind {
	case "string":
		return text, !strings.ContainsRune(text, 0)
	case "bool":
		truth, err := strconv.ParseBool(text)
		return truth, err == nil
	case "enum":
		if i := slices.Index(p.values(), text); i >= 0 {
			return p.enum.values[p.enum.keys[i]], true
		}
		return nil, false
	}
	n := exactly(strings.TrimSpace(text))
	if n == nil || n.Cmp(exactly(string(p.bounds[0]))) < 0 || n.Cmp(exactly(string(p.bounds[1]))) > 0 {
		return nil, false
	}
	if p.kind == "int" {
		whole, _ := n.Int(nil)
		return json.Number(whole.String()), n.IsInt()
	}
	f, _ := n.Float64()
	return json.Number(pythonFloat(f)), true
}

// pythonFloat writes a number as Python does, and so as ABLInfer passes it to a model.
func pythonFloat(f float64) string {
	if size := math.Abs(f); f != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// values lists an enum's.
func (p *param) values() []string {
	values := make([]string, len(p.enum.keys))
	for i, label := range p.enum.keys {
		values[i] = textOf(p.enum.values[label])
	}
	return values
}

// allowed words what the parameter takes.
func (p *param) allowed() string {
	switch p.kind {
	case "int":
		return fmt.Sprintf("a whole number from %s to %s", p.bounds[0], p.bounds[1])
	case "float":
		return fmt.Sprintf("a number from %s to %s", p.bounds[0], p.bounds[1])
	case "bool":
		return "true or false"
	case "enum":
		return choices(p.values())
	}
	return "a string"
}
