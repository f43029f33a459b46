package stdlib

import (
	"maps"

	"github.com/troupe-array/troupe/cmd/internal/python"
)

func loadWarnings(*thread) python.Members {
	return python.Funcs(
		python.Func("warn(message, category?, stacklevel?)", func(th *thread, a []value) (value, error) {
			message, err := th.Str(a[0])
			if err == nil {
				th.Warn(categoryName(a[1], "UserWarning"), message)
			}
			return nil, err
		}),
		python.Func("simplefilter(action, category?)", filterWarnings),
		python.Func("filterwarnings(action, *, category?)", filterWarnings),
		constant("catch_warnings", func() value { return &savedFilters{} }),
	)
}

func categoryName(category value, otherwise string) string {
	if class, ok := category.(*python.Type); ok {
		return class.Name
	}
	return otherwise
}

func filterWarnings(th *thread, a []value) (value, error) {
	if !python.Same(a[0], python.Str("ignore")) {
		return nil, python.Refusef(`the only action for warnings is "ignore"`)
	}
	th.IgnoredWarnings[categoryName(a[1], "Warning")] = true
	return nil, nil
}

// savedFilters is what catch_warnings returns.
type savedFilters struct{ ignored map[string]bool }

var savedFiltersType = &python.Type{Name: "warnings.catch_warnings"}

func (*savedFilters) Type() *python.Type { return savedFiltersType }

func (s *savedFilters) Enter(th *thread) (value, error) {
	s.ignored = maps.Clone(th.IgnoredWarnings)
	return python.None, nil
}

func (s *savedFilters) Exit(th *thread) error {
	th.IgnoredWarnings = s.ignored
	return nil
}
