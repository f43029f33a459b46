//go:build noasm || !amd64

package order

func mirrorVectors(_, _ []int64, _, _ int64) int { return 0 }

func splitVectors(to, from []int64, pivot int64) int { return splitKeys(to, from, 0, pivot) }

func sortByNetwork(to, from []int64) { sortByInsertion(to, from) }
