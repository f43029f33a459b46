package numpy

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/troupe-array/troupe/cmd/internal/numpy/printing"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// A labels is a read-only array of strings, held as indices into a vocabulary.
type labels struct {
	codes *array
	vocabulary
}

// A vocabulary is sorted, so that codes compare as their words do.
type vocabulary struct {
	words []string
	width int // in the dtype
}

var labelsType = &python.Type{Name: arrayType.Name, Bases: []*python.Type{arrayType}, Methods: python.Methods(
	python.Func("sort(a, /, *args, **kwargs)", func(*python.Thread, []python.Value) (python.Value, error) { return nil, errFixedLabels() }),
)}

func errFixedLabels() error {
	return python.Refusef("troupe cannot change an array of strings; make a new one with np.where or np.sort, or use a list")
}

func isText(v python.Value) bool {
	_, ok := v.(*labels)
	return ok || v.Type() == python.StrType
}

// eachText replaces the strings and the arrays of them in nested lists.
func (c *call) eachText(v python.Value, replace func(*labels) python.Value) (result python.Value) {
	switch v := v.(type) {
	case *labels:
		return replace(v)
	case python.Str:
		return replace(&labels{nil, vocabulary{[]string{string(v)}, utf8.RuneCountInString(string(v))}})
	case python.Tuple, *python.List:
		check(c.th.Nested(func() error {
			result = python.Tuple(mapped(c.items(v), func(item python.Value) python.Value { return c.eachText(item, replace) }))
			return nil
		}))
	default:
		refuse("troupe cannot mix strings with a '%s' in an array; keep them in two", v.Type().Name)
	}
	return result
}

// encode gives several values codes in one vocabulary.
func (c *call) encode(values ...python.Value) (vocabulary, python.Tuple) {
	if only, ok := values[0].(*labels); ok && len(values) == 1 { // a row of a large table shares its vocabulary
		return only.vocabulary, python.Tuple{only.codes}
	}
	all := vocabulary{width: 1}
	c.eachText(python.Tuple(values), func(l *labels) python.Value {
		all.words, all.width = append(all.words, l.words...), max(all.width, l.width)
		return nil
	})
	slices.Sort(all.words)
	all.words = slices.Compact(all.words)
	code := func(word string) python.Value {
		i, _ := slices.BinarySearch(all.words, word)
		return python.Int(i)
	}
	return all, c.eachText(python.Tuple(values), func(l *labels) python.Value {
		switch {
		case l.codes == nil:
			return code(l.words[0])
		case len(l.words) == len(all.words):
			return l.codes
		}
		return c.newArray(c.expression(python.Tuple(mapped(l.words, code))).Index(l.codes.expression()))
	}).(python.Tuple)
}

// decode turns the codes that a function has returned into text. Of a tuple, only the first item holds codes.
func (c *call) decode(v python.Value, in vocabulary) python.Value {
	switch v := v.(type) {
	case python.Tuple:
		return append(python.Tuple{c.decode(v[0], in)}, v[1:]...)
	case *python.List:
		return python.NewList(mapped(v.Items, func(item python.Value) python.Value { return c.decode(item, in) }))
	case *array:
		if !v.scalar {
			return &labels{v, in}
		}
	}
	return python.Str(in.words[c.index(v)])
}

// parsed reads each string as a number or a time.
func (l *labels) parsed(c *call, dtype tiles.DType) *array {
	used, _, codes, _ := l.codes.expression().Unique(expr.UniqueOptions{})
	d := c.gather(used)[0]
	words := make(python.Tuple, d.Size())
	for i := range words {
		words[i] = python.Str(l.words[d.Int64(i)])
	}
	return c.newArray(c.literal(words, dtype).expression().Index(codes))
}

func (*labels) Type() *python.Type { return labelsType }

func (l *labels) Held() python.Value { return python.Tuple{l.codes} }

func (l *labels) Len(th *python.Thread) (int, error) { return l.codes.Len(th) }

func (l *labels) GetItem(_ *python.Thread, key python.Value) (python.Value, error) {
	return operate(l.codes.session, func(c *call) python.Value { return c.decode(c.getItem(l.codes, key), l.vocabulary) })
}

func (*labels) SetItem(_ *python.Thread, _, _ python.Value) error { return errFixedLabels() }

func (l *labels) Iter(th *python.Thread) (python.Iterator, error) {
	next, err := l.codes.Iter(th)
	return func() (python.Value, error) {
		return operate(l.codes.session, func(c *call) python.Value {
			if item := must(next()); item != nil {
				return c.decode(item, l.vocabulary)
			}
			return nil
		})
	}, err
}

func (l *labels) Binary(_ *python.Thread, op python.Op, other python.Value, reflected bool) (python.Value, error) {
	return operate(l.codes.session, func(c *call) python.Value {
		if !op.IsComparison() {
			refuse("troupe has no %v for arrays of strings; use a list comprehension", op)
		}
		_, codes := c.encode(l, other)
		if reflected {
			slices.Reverse(codes)
		}
		return c.result(c.binary(op, codes[0], codes[1]))
	})
}

func (l *labels) Contains(th *python.Thread, item python.Value) (bool, error) {
	matches, err := l.Binary(th, python.Eq, item, false)
	if err != nil {
		return false, err
	}
	return th.Contains(matches, python.Bool(true))
}

func (*labels) Truth(*python.Thread) (bool, error) {
	return false, python.Refusef("an array of strings has no truth value in troupe; test its size, or an element")
}

func (l *labels) Attr(th *python.Thread, name string) (python.Value, error) {
	switch {
	case slices.Contains(l.AttrNames(), name):
		return l.codes.Attr(th, name)
	case name == "T":
		return operate(l.codes.session, func(c *call) python.Value { return &labels{c.transpose(l.codes, nil), l.vocabulary} })
	case attributes[name] != nil:
		return nil, python.Refusef("an array of strings has no '%s' in troupe; use tolist()", name)
	}
	return nil, nil
}

func (*labels) AttrNames() []string { return []string{"ndim", "shape", "size"} }

func (l *labels) sample(c *call) printing.Sample {
	s := c.sample(l.codes, printStyle{Options: c.style.Options})
	s.Words, s.DType = make([]string, s.Values.Size()), fmt.Sprintf("'<U%d'", l.width)
	for i := range s.Words {
		s.Words[i] = must(c.th.Repr(python.Str(l.words[s.Values.Int64(i)])))
	}
	return s
}

func (l *labels) Str(*python.Thread) (string, error) {
	return operate(l.codes.session, func(c *call) string {
		if len(l.codes.shape) == 0 {
			return l.words[c.index(l.codes)]
		}
		return c.style.Str(l.sample(c))
	})
}

func (l *labels) Repr(*python.Thread) (string, error) {
	return operate(l.codes.session, func(c *call) string { return c.style.Repr(l.sample(c)) })
}
