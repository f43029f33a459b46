package stdlib

import (
	"sort"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadBisect(*thread) python.Members {
	members := python.Funcs(bisector("bisect_left", false), bisector("bisect_right", true))
	members["bisect"] = members["bisect_right"]
	return members
}

func bisector(name string, right bool) *python.Builtin {
	return python.QuickFunc(name+"(a, x)", func(th *thread, a []value) (value, error) {
		n, err := th.Len(a[0])
		list, _ := a[0].(*python.List)
		at := sort.Search(n, func(i int) (beyond bool) {
			var item value
			if list != nil && i < len(list.Items) {
				item = list.Items[i]
			} else if err == nil {
				item, err = th.GetItem(a[0], python.Int(i))
			}
			if err != nil {
				return true
			}
			if right {
				beyond, err = th.Compare(python.Lt, a[1], item)
				return beyond
			}
			beyond, err = th.Compare(python.Lt, item, a[1])
			return !beyond
		})
		return th.NewInt(python.Int(at)), err
	})
}
