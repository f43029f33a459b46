package stdlib

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadFunctools(*thread) python.Members {
	return python.Funcs(
		python.Func("reduce(function, iterable, initial?, /)", reduce),
		python.Func("partial(function, /, *args, **keywords)", partial),
		python.Func("wraps(wrapped)", wraps),
		python.Func("cache(function, /)", func(_ *thread, a []value) (value, error) { return newMemo(a[0], -1), nil }),
		python.Func("lru_cache(maxsize?)", lruCache),
	)
}

func reduce(th *thread, a []value) (value, error) {
	total := a[2]
	err := th.Each(a[1], func(item value) (err error) {
		if total != nil {
			item, err = th.Call(a[0], total, item)
		}
		total = item
		return err
	})
	if total == nil && err == nil {
		err = python.Errorf(python.TypeError, "reduce() of empty iterable with no initial value")
	}
	return total, err
}

func partial(_ *thread, a []value) (value, error) {
	return &partialFunc{a[0], python.Args{Positional: a[1].(python.Tuple), Keywords: keywords(a[2])}}, nil
}

// A partialFunc is a function with some of its arguments.
type partialFunc struct {
	function value
	fixed    python.Args
}

var partialType = &python.Type{Name: "functools.partial", Absent: "args func keywords"}

func (*partialFunc) Type() *python.Type { return partialType }

func (p *partialFunc) Held() value {
	held := append(python.Tuple{p.function}, p.fixed.Positional...)
	for _, k := range p.fixed.Keywords {
		held = append(held, k.Value)
	}
	return held
}

func (p *partialFunc) Call(th *thread, args python.Args) (value, error) {
	all := p.fixed
	if all.Positional = slices.Concat(all.Positional, args.Positional); len(args.Keywords) > 0 {
		all.Keywords = slices.Clone(all.Keywords)
	}
	for _, k := range args.Keywords {
		if i := slices.IndexFunc(all.Keywords, func(old python.Keyword) bool { return old.Name == k.Name }); i >= 0 {
			all.Keywords[i] = k
		} else {
			all.Keywords = append(all.Keywords, k)
		}
	}
	return th.Forward(p.function, all)
}

func wraps(_ *thread, wrapped []value) (value, error) {
	return python.Func("update_wrapper(wrapper)", func(th *thread, a []value) (value, error) {
		for _, name := range []string{"__name__", "__doc__"} {
			if v, err := th.Attr(wrapped[0], name); err == nil { // as in Python, one that is missing is skipped
				if err := th.SetAttr(a[0], name, v); err != nil {
					return nil, err
				}
			}
		}
		return a[0], nil
	}), nil
}

func lruCache(th *thread, a []value) (value, error) {
	const usual = 128
	if _, ok := a[0].(python.Callable); ok {
		return newMemo(a[0], usual), nil
	}
	limit, err := th.IndexOr(a[0], usual)
	if limit = max(limit, 0); a[0] == python.None {
		limit = -1
	}
	return python.Func("lru_cache(function, /)", func(_ *thread, a []value) (value, error) {
		return newMemo(a[0], limit), nil
	}), err
}

// A memo is a function that remembers its results.
type memo struct {
	function value
	results  *python.Dict // the least recently used first
	limit    int          // -1 for none
}

var memoType = &python.Type{Name: "functools._lru_cache_wrapper", Absent: "cache_info cache_parameters", Methods: python.Methods(
	python.Method("cache_clear(self)", func(_ *thread, m *memo, _ []value) (value, error) {
		m.results = python.NewDict()
		return nil, nil
	}),
)}

func newMemo(function value, limit int) *memo { return &memo{function, python.NewDict(), limit} }

func (*memo) Type() *python.Type { return memoType }

func (*memo) BindsReceiver() {}

func (m *memo) Held() value { return m.results }

func (m *memo) AttrNames() []string { return []string{"__name__", "__doc__"} }

func (m *memo) Attr(th *thread, name string) (value, error) {
	if !slices.Contains(m.AttrNames(), name) {
		return nil, nil
	}
	return th.Attr(m.function, name)
}

func (m *memo) Call(th *thread, args python.Args) (value, error) {
	key := memoKey(args)
	result, err := m.results.Get(th, key)
	if result != nil && m.limit < 0 {
		return result, nil
	}
	if result != nil {
		_, err = m.results.Pop(th, key, nil)
	} else if err == nil {
		result, err = th.Forward(m.function, args)
	}
	if err == nil {
		err = m.results.SetItem(th, key, result)
	}
	if n, _ := m.results.Len(th); m.limit >= 0 && n > m.limit && err == nil {
		for oldest := range m.results.All() {
			_, err = m.results.Pop(th, oldest, nil)
			break
		}
	}
	return result, err
}

// memoKey keeps a lone int apart from the equal float, as CPython does.
func memoKey(args python.Args) value {
	if len(args.Positional) == 1 && len(args.Keywords) == 0 && args.Positional[0].Type() == python.IntType {
		return args.Positional[0]
	}
	key := slices.Clip(python.Tuple(args.Positional))
	for _, k := range args.Keywords {
		key = append(key, memoType, python.Str(k.Name), k.Value)
	}
	return key
}
