//go:build noasm || !amd64

package order

func mirrorVectors[K Key](_, _ []K, _, _ K) int { return 0 }

func splitVectors[K Key](to, from []K, pivot K) int { return splitKeys(to, from, 0, pivot) }

func sortByNetwork[K Key](to, from []K) { sortByInsertion(to, from) }
