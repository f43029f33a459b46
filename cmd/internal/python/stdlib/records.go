package stdlib

import (
	"slices"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

// A recordType is what namedtuple returns.
type recordType struct {
	class  *python.Type
	fields []string
}

// A Record is a named tuple.
type Record interface {
	python.Value
	Fields() python.Tuple
	// With is another of the same type.
	With(fields python.Tuple) python.Value
}

type record struct {
	python.Tuple
	kind *recordType
}

func namedTuple(th *thread, a []value) (value, error) {
	name, err := th.Text(a[0])
	if err != nil {
		return nil, err
	}
	names := a[1]
	if s, ok := names.(python.Str); ok {
		names = python.StrList(strings.Fields(strings.ReplaceAll(string(s), ",", " ")))
	}
	items, err := th.Items(names)
	if err != nil {
		return nil, err
	}
	fields, err := th.Texts(items...)
	if err != nil {
		return nil, err
	}
	for i, word := range append(fields, name) {
		if !python.IsIdentifier(word) || i < len(fields) && (word[0] == '_' || slices.Index(fields, word) < i) {
			return nil, python.Errorf(python.ValueError, "namedtuple() cannot use the name '%s'", word)
		}
	}
	return newNamedTuple(name, fields).class, nil
}

// NamedTuple makes a type of named tuple, and returns what gives a tuple that type.
func NamedTuple(name string, fields ...string) func(python.Tuple) python.Value {
	return newNamedTuple(name, fields).of
}

func newNamedTuple(name string, fields []string) *recordType {
	t := &recordType{&python.Type{Name: name, Bases: []*python.Type{python.TupleType}}, fields}
	t.class.New = python.Func(name+"("+strings.Join(fields, ", ")+")", func(_ *thread, a []value) (value, error) {
		return t.of(a), nil
	})
	names := python.Tuple(python.StrList(fields).Items)
	t.class.Statics = python.Members{"_fields": names}
	t.class.Absent = "_make _field_defaults"
	t.class.Methods = python.Methods(
		python.TupleType.Methods["index"], python.TupleType.Methods["count"],
		python.Method("_asdict(self)", func(th *thread, r *record, _ []value) (value, error) { return r.dict(th), nil }),
		python.Method("_replace(self, /, **changes)", func(th *thread, r *record, a []value) (value, error) {
			d := r.dict(th)
			if err := d.Update(th, a[0]); err != nil {
				return nil, err
			}
			return t.class.Call(th, python.Args{Keywords: keywords(d)})
		}),
	)
	for _, field := range fields {
		delete(t.class.Methods, field) // a field may be called count or index
	}
	return t
}

func (t *recordType) of(items python.Tuple) value { return &record{items, t} }

func (r *record) Fields() python.Tuple { return r.Tuple }

func (r *record) With(fields python.Tuple) value { return r.kind.of(fields) }

func (r *record) dict(th *thread) *python.Dict {
	d := python.NewDict()
	for i, name := range r.kind.fields {
		_ = d.SetItem(th, python.Str(name), r.Tuple[i]) // a str is always a valid key
	}
	return d
}

func (r *record) Type() *python.Type { return r.kind.class }

func (r *record) Key(*thread) (value, error) { return r.Tuple, nil }

func (r *record) AttrNames() []string { return r.kind.fields }

func (r *record) Attr(_ *thread, name string) (value, error) {
	if i := slices.Index(r.kind.fields, name); i >= 0 {
		return r.Tuple[i], nil
	}
	return r.kind.class.Statics[name], nil
}

func (r *record) Binary(th *thread, op python.Op, other value, reflected bool) (value, error) {
	if reflected {
		return th.Binary(op, other, r.Tuple)
	}
	return th.Binary(op, r.Tuple, other)
}

func (r *record) Repr(th *thread) (string, error) {
	return reprFields(th, r.kind.class.Name, r.dict(th))
}

func reprFields(th *thread, name string, fields *python.Dict) (string, error) {
	var parts []string
	err := th.Nested(func() error {
		for _, field := range keywords(fields) {
			s, err := th.Repr(field.Value)
			if err != nil {
				return err
			}
			parts = append(parts, field.Name+"="+s)
		}
		return nil
	})
	return name + "(" + strings.Join(parts, ", ") + ")", err
}

// A namespace is a types.SimpleNamespace.
type namespace struct{ fields *python.Dict }

var namespaceType = &python.Type{
	Name: "types.SimpleNamespace",
	New: python.Func("SimpleNamespace(**fields)", func(_ *thread, a []value) (value, error) {
		return &namespace{python.AsDict(a[0])}, nil
	}),
}

func loadTypes(*thread) python.Members { return python.Members{"SimpleNamespace": namespaceType} }

func (*namespace) Type() *python.Type { return namespaceType }

func (n *namespace) Held() value { return n.fields }

func (n *namespace) Repr(th *thread) (string, error) { return reprFields(th, "namespace", n.fields) }

func (n *namespace) Attr(th *thread, name string) (value, error) {
	return n.fields.Get(th, python.Str(name))
}

func (n *namespace) SetAttr(th *thread, name string, v value) error {
	return n.fields.SetItem(th, python.Str(name), v)
}

func (n *namespace) AttrNames() (names []string) {
	for _, field := range keywords(n.fields) {
		names = append(names, field.Name)
	}
	return names
}

func (n *namespace) Binary(th *thread, op python.Op, other value, _ bool) (value, error) {
	if other, ok := other.(*namespace); ok && (op == python.Eq || op == python.Ne) {
		return th.Binary(op, n.fields, other.fields)
	}
	return nil, nil
}
