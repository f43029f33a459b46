package stdlib

import "github.com/troupe-array/troupe/cmd/internal/python"

func loadOperator(*thread) python.Members {
	members := python.Funcs(python.QuickFunc("itemgetter(item, /, *items)", itemGetter))
	for name, op := range map[string]python.Op{
		"add": python.Add, "sub": python.Sub, "mul": python.Mul, "truediv": python.Div, "floordiv": python.FloorDiv,
		"mod": python.Mod, "pow": python.Pow, "matmul": python.MatMul, "and_": python.And, "or_": python.Or, "xor": python.Xor,
		"eq": python.Eq, "ne": python.Ne, "lt": python.Lt, "le": python.Le, "gt": python.Gt, "ge": python.Ge,
	} {
		members[name] = python.QuickFunc(name+"(a, b, /)", func(th *thread, a []value) (value, error) {
			return th.Binary(op, a[0], a[1])
		})
	}
	members["neg"] = python.QuickFunc("neg(a, /)", func(th *thread, a []value) (value, error) { return th.Unary(python.Neg, a[0]) })
	return members
}

func itemGetter(_ *thread, a []value) (value, error) {
	keys := append(python.Tuple{a[0]}, a[1].(python.Tuple)...)
	return python.QuickFunc("itemgetter(obj, /)", func(th *thread, a []value) (_ value, err error) {
		if len(keys) == 1 {
			return th.GetItem(a[0], keys[0])
		}
		items := make(python.Tuple, len(keys))
		for i, key := range keys {
			if items[i], err = th.GetItem(a[0], key); err != nil {
				return nil, err
			}
		}
		return items, nil
	}), nil
}
