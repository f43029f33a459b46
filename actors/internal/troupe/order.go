package troupe

import (
	"cmp"
	"maps"
	"slices"
)

// InOrder returns a map's values in the order of their keys.
func InOrder[K cmp.Ordered, V any](m map[K]V) []V {
	if len(m) == 0 {
		return nil
	}
	values := make([]V, len(m))
	for i, key := range slices.Sorted(maps.Keys(m)) {
		values[i] = m[key]
	}
	return values
}
