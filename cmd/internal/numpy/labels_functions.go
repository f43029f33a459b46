package numpy

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

// A textForm lets a function work on the codes of strings.
type textForm struct {
	params  []string // those that may hold text
	decodes bool     // whether the result is text
}

var textForms = map[string]textForm{}

func init() {
	for _, family := range []struct {
		names, params string
		decodes       bool
	}{
		{"array asarray copy reshape ravel flatten transpose flip roll take tile repeat delete sort unique concatenate tolist item " +
			"choice permutation permuted", "object a m A arr ar arrays x", true},
		{"where select append union1d intersect1d setdiff1d", "x y choicelist default arr values ar1 ar2", true},
		{"argsort isin array_equal assert_array_equal shape size ndim", "a element test_elements a1 a2 actual desired", false},
	} {
		for name := range strings.FieldsSeq(family.names) {
			textForms[name] = textForm{strings.Fields(family.params), family.decodes}
		}
	}
}

// onCodes runs the row's body on the codes of its arguments. It is nil if they hold no text, or are to be parsed as numbers.
func (c *call) onCodes(form textForm) python.Value {
	var names []string
	var values python.Tuple
	for i, name := range c.params {
		switch v := c.args[i]; {
		case !python.Given(v):
		case name == "out", name == "dtype" && v != python.StrType:
			return nil
		case slices.Contains(form.params, name):
			names, values = append(names, name), append(values, v)
		}
	}
	if !hasLeaf(values, isText) {
		return nil
	}
	if c.row.name() == "select" && !c.has("default") {
		fail(python.TypeError, "Choicelist and default value do not have a common dtype; give a string as the default")
	}
	words, codes := c.encode(values...)
	changes := python.Members{"dtype": python.None}
	for i, name := range names {
		changes[name] = codes[i]
		if _, isWord := values[i].(python.Str); isWord { // a bare integer would mean a count to some functions
			changes[name] = c.asArray(codes[i])
		}
	}
	result := c.with(changes)
	if form.decodes {
		return c.decode(result, words)
	}
	return result
}
