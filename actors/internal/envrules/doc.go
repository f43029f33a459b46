// Package envrules has only a test, which keeps Env the actors' one door to the
// world. It reads the source of actors/internal/troupe and the packages under it,
// without their tests, and fails on anything that a seed could not replay:
// goroutines, channels, locks, clocks, futures, files, random numbers, and the
// order of a map. To visit a map, range over slices.Sorted(maps.Keys(m)).
package envrules
