package python

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// A call is the compiled arguments of a call.
type call struct {
	at         *site
	plain      bool // whether no argument is named or starred
	positional itemList
	keywords   []keyword
}

// A keyword is name=value or, with no name, **value.
type keyword struct {
	name  string
	value expression
}

func (c *compiler) call(n *syntax.Call) expression {
	k := &call{at: c.site(n)}
	var positional []syntax.Expr
	for _, arg := range n.Args {
		starred, _ := arg.(*syntax.Starred)
		if named, ok := arg.(*syntax.Named); ok {
			k.keywords = append(k.keywords, keyword{named.Name, c.expr(named.X)})
		} else if starred != nil && starred.Double {
			k.keywords = append(k.keywords, keyword{"", c.expr(starred.X)})
		} else {
			positional = append(positional, arg)
		}
	}
	k.positional = c.items(positional)
	k.plain = k.keywords == nil && !slices.ContainsFunc(positional, isStarred)
	c.checkKeywords(n)
	if attr, ok := n.Func.(*syntax.Attribute); ok && c.static(attr) == nil {
		return c.apply(attr, attr.X, func(f *frame, x Value) (Value, error) { return k.callMethod(f, x, attr.Name) })
	}
	callee := c.expr(n.Func)
	return func(f *frame) (Value, error) {
		v, err := callee(f)
		if err != nil {
			return nil, err
		}
		if fn, ok := v.(*function); ok && k.plain && fn.plain && len(k.positional) == fn.signature.positional {
			return k.callPlain(f, fn)
		}
		return k.call(f, v, nil)
	}
}

// callPlain evaluates the arguments straight into the new frame.
func (k *call) callPlain(f *frame, fn *function) (_ Value, err error) {
	inner := f.th.newFrame(fn.slots)
	for i, arg := range k.positional {
		if inner.locals[i], err = arg.value(f); err != nil {
			return nil, err
		}
	}
	f.at = k.at
	return fn.run(inner)
}

func (k *call) callMethod(f *frame, receiver Value, name string) (Value, error) {
	if m, _ := receiver.Type().method(name); m != nil {
		return k.call(f, m, append(make([]Value, 0, 1+len(k.positional)), receiver))
	}
	callee, err := f.th.Attr(receiver, name)
	if err != nil {
		return nil, err
	}
	return k.call(f, callee, nil)
}

// call evaluates the arguments, which follow those already given, and calls.
func (k *call) call(f *frame, callee Value, given []Value) (_ Value, err error) {
	var args Args
	if args.Positional, err = k.positional.appendTo(f, given); err != nil {
		return nil, err
	}
	for _, word := range k.keywords {
		v, err := word.value(f)
		if err != nil {
			return nil, err
		}
		f.at = k.at
		if word.name != "" {
			err = args.addKeyword(Str(word.name), v)
		} else {
			err = args.addKeywords(v)
		}
		if err != nil {
			return nil, err
		}
	}
	f.at = k.at
	return f.th.CallWith(callee, args)
}

func (a *Args) addKeywords(mapping Value) error {
	d := AsDict(mapping)
	if d == nil {
		return Errorf(TypeError, "argument after ** must be a mapping, not %s", mapping.Type().Name)
	}
	for key, v := range d.All() {
		if err := a.addKeyword(key, v); err != nil {
			return err
		}
	}
	return nil
}

func (a *Args) addKeyword(key, v Value) error {
	name, ok := key.(Str)
	if !ok {
		return Errorf(TypeError, "keywords must be strings")
	}
	if slices.ContainsFunc(a.Keywords, func(k Keyword) bool { return k.Name == string(name) }) {
		return Errorf(TypeError, "got multiple values for keyword argument '%s'", name)
	}
	a.Keywords = append(a.Keywords, Keyword{string(name), v})
	return nil
}

// checkKeywords refuses a keyword that a module's function does not take.
func (c *compiler) checkKeywords(n *syntax.Call) {
	fn, ok := c.static(n.Func).(*Builtin)
	if !ok {
		return
	}
	for _, arg := range n.Args {
		if named, ok := arg.(*syntax.Named); ok && fn.parsed().named < 0 {
			err := fn.signature.bindKeyword(c.th, Keyword{named.Name, None}, make([]Value, len(fn.signature.params)))
			if err != nil && asException(err).fatal {
				c.reject(named, err)
			}
		}
	}
}
