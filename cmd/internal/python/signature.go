package python

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

// Args are the arguments of a call.
type Args struct {
	Positional []Value
	Keywords   []Keyword
}

// A Keyword is an argument passed by name.
type Keyword struct {
	Name  string
	Value Value
}

// A Builtin is a function written in Go.
type Builtin struct {
	text  string
	body  func(th *Thread, a []Value) (Value, error)
	quick bool // the body does not keep a
	// borrower, if set, takes the place of body where the caller holds the arguments.
	borrower func(th *Thread, a []Value, lent bool) (Value, error)
	bare     bareForm // or nil

	parse     sync.Once
	signature signature
}

var builtinType = &Type{Name: "builtin_function_or_method"}

// Func returns a function with a signature written as in Python, except that
// "?" marks an optional parameter:
//
//	sum(a, /, axis?, *, keepdims?)
//	einsum(subscripts, *operands, optimize?, **rest)
//
// The body gets one value for each parameter, in the order written: nil for an
// omitted one, a Tuple for *operands and a *Dict for **rest. Any other argument
// is a TypeError. A nil result is None. The signature is parsed on first use.
func Func(signature string, body func(th *Thread, a []Value) (Value, error)) *Builtin {
	return &Builtin{text: signature, body: body}
}

// QuickFunc is [Func] for a body that is done with a when it returns, so that a call allocates nothing.
// It may keep the values in a.
func QuickFunc(signature string, body func(th *Thread, a []Value) (Value, error)) *Builtin {
	return &Builtin{text: signature, body: body, quick: true}
}

// Borrower is [QuickFunc] for a body that knows of [Counted] values. It gives a hold on its result. If the arguments
// are lent, they and their items are released straight afterwards, so it must [Keep] any that it keeps.
func Borrower(signature string, body func(th *Thread, a []Value, lent bool) (Value, error)) *Builtin {
	b := QuickFunc(signature, func(th *Thread, a []Value) (Value, error) { return body(th, a, false) })
	b.borrower = body
	return b
}

// Borrowing makes a [Borrower] of a [QuickFunc] that keeps no argument, nor an item of one, but as its result.
func (b *Builtin) Borrowing() *Builtin {
	b.borrower = func(th *Thread, a []Value, _ bool) (Value, error) { return held(b.body(th, a)) }
	return b
}

// Method is [QuickFunc] for a method whose receiver is a T. The signature starts
// with the receiver, and a holds the other arguments.
func Method[T Value](signature string, body func(th *Thread, self T, a []Value) (Value, error)) *Builtin {
	return QuickFunc(signature, func(th *Thread, a []Value) (Value, error) { return body(th, a[0].(T), a[1:]) })
}

// Methods returns a table for [Type.Methods]. Each signature starts with the receiver.
func Methods(funcs ...*Builtin) map[string]*Builtin {
	table := make(map[string]*Builtin, len(funcs))
	for _, f := range funcs {
		table[f.Name()] = f
	}
	return table
}

// Type returns the type of built-in functions.
func (*Builtin) Type() *Type { return builtinType }

// Name returns the function's name.
func (b *Builtin) Name() string { return b.text[:strings.IndexByte(b.text, '(')] }

// Signature returns the signature as [Func] was given it.
func (b *Builtin) Signature() string { return b.text }

// Repr implements [HasRepr].
func (b *Builtin) Repr(*Thread) (string, error) { return "<built-in function " + b.Name() + ">", nil }

func (b *Builtin) parsed() *signature {
	b.parse.Do(func() { b.signature = parseSignature(b.text) })
	return &b.signature
}

// Call implements [Callable].
func (b *Builtin) Call(th *Thread, args Args) (Value, error) {
	slots := args.Positional
	if s := b.parsed(); len(args.Keywords) > 0 || !s.takesExactly(len(slots)) {
		slots = make([]Value, len(s.params))
		if err := s.bind(th, args, slots); err != nil {
			return nil, err
		}
	}
	return b.apply(th, slots)
}

// run calls the function with the arguments in a frame, and then recycles the frame.
func (b *Builtin) run(f *frame) (Value, error) {
	th, slots := f.th, f.locals
	if th.stack >= maxStack {
		return nil, tooDeep()
	}
	if !b.quick {
		slots = slices.Clone(slots)
	}
	th.stack++
	result, err := b.apply(th, slots)
	th.stack--
	th.recycle(f)
	return result, err
}

func (b *Builtin) apply(th *Thread, slots []Value) (Value, error) {
	result, err := b.body(th, slots)
	if result == nil && err == nil {
		return None, nil
	}
	return result, err
}

// A signature says how arguments map to parameters.
type signature struct {
	name           string
	params         []param
	positionalOnly int  // how many of params cannot be named
	positional     int  // how many of params can be given by position
	least, most    int  // how many positional arguments do without any keyword
	rest, named    int  // the places of *args and **kwargs in params, or -1
	builtin        bool // whether errors may list the parameters
}

type param struct {
	name     string
	optional bool
}

func parseSignature(text string) signature {
	name, list, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	s := signature{name: name, rest: -1, named: -1, builtin: true}
	starred := false
	for word := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		switch {
		case word == "/":
			s.positionalOnly = len(s.params)
			continue
		case word == "*":
			starred = true
			continue
		case strings.HasPrefix(word, "**"):
			s.named = len(s.params)
		case word[0] == '*':
			s.rest, starred = len(s.params), true
		case !starred:
			s.positional++
		}
		s.params = append(s.params, param{strings.TrimSuffix(word, "?"), strings.ContainsAny(word, "?*")})
	}
	s.count()
	return s
}

// count sets least and most.
func (s *signature) count() {
	if s.most = s.positional; s.rest >= 0 {
		s.most = math.MaxInt
	}
	for i, p := range s.params {
		if !p.optional {
			s.least = i + 1
		}
	}
	if s.least > s.positional || s.named >= 0 {
		s.most = -1
	}
}

// takes reports whether n positional arguments make a call that leaves no **parameter to fill.
func (s *signature) takes(n int) bool { return s.least <= n && n <= s.most }

// takesExactly reports whether n positional arguments fill every parameter.
func (s *signature) takesExactly(n int) bool { return n == s.positional && n == len(s.params) }

// bind fills slots, which start as nil, with one value for each parameter given.
func (s *signature) bind(th *Thread, args Args, slots []Value) error {
	n := copy(slots[:s.positional], args.Positional)
	if s.rest >= 0 {
		slots[s.rest] = Tuple(slices.Clip(args.Positional[n:]))
	}
	if s.named >= 0 {
		slots[s.named] = NewDict()
	}
	for _, k := range args.Keywords {
		if err := s.bindKeyword(th, k, slots); err != nil {
			return err
		}
	}
	if s.rest < 0 && len(args.Positional) > n {
		return s.tooMany(len(args.Positional))
	}
	if err := s.checkGiven(slots, 0, s.positional, "positional"); err != nil {
		return err
	}
	return s.checkGiven(slots, s.positional, len(s.params), "keyword-only")
}

func (s *signature) bindKeyword(th *Thread, k Keyword, slots []Value) error {
	i := slices.IndexFunc(s.params, func(p param) bool { return p.name == k.Name })
	switch {
	case i >= s.positionalOnly && slots[i] != nil:
		return Errorf(TypeError, "%s() got multiple values for argument '%s'", s.name, k.Name)
	case i >= s.positionalOnly:
		slots[i] = k.Value
		return nil
	case s.named >= 0:
		return slots[s.named].(*Dict).SetItem(th, Str(k.Name), k.Value)
	case i >= 0:
		return Errorf(TypeError, "%s() got some positional-only arguments passed as keyword arguments: '%s'",
			s.name, k.Name)
	}
	var names []string
	for _, p := range s.params[s.positionalOnly:] {
		if p.name[0] != '*' {
			names = append(names, p.name)
		}
	}
	e := newException(TypeError, fmt.Sprintf("%s() got an unexpected keyword argument '%s'", s.name, k.Name))
	if e.hint = didYouMean(k.Name, names); e.hint == "" && s.builtin && len(names) > 0 {
		e.hint = "It takes " + strings.Join(names, ", ")
	}
	e.fatal = s.builtin // the function that this one stands for may well take it
	return e
}

func (s *signature) tooMany(given int) error {
	takes := plural(s.positional, "positional argument")
	if least := slices.IndexFunc(s.params[:s.positional], func(p param) bool { return p.optional }); least >= 0 {
		takes = fmt.Sprintf("from %d to %d positional arguments", least, s.positional)
	}
	verb := "were"
	if given == 1 {
		verb = "was"
	}
	return Errorf(TypeError, "%s() takes %s but %d %s given", s.name, takes, given, verb)
}

// checkGiven reports the required parameters in [from, to) that have no value.
func (s *signature) checkGiven(slots []Value, from, to int, kind string) error {
	var missing []string
	for i := from; i < to; i++ {
		if slots[i] == nil && !s.params[i].optional {
			missing = append(missing, "'"+s.params[i].name+"'")
		}
	}
	if missing == nil {
		return nil
	}
	n := len(missing)
	list := strings.Join(missing, " and ")
	if n > 2 {
		list = strings.Join(missing[:n-1], ", ") + ", and " + missing[n-1]
	}
	return Errorf(TypeError, "%s() missing %s: %s", s.name, plural(n, "required "+kind+" argument"), list)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
