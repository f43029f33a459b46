package plans

// maxDepth is how many levels of a graph are worth planning before they are evaluated and kept.
const maxDepth = 1024

// IsDeep is the one policy for deep graphs. It reports whether so many levels, added
// up over each time that they are planned, are too many to leave unevaluated.
//
// Seam: for package ndarray.
func IsDeep(levels int) bool { return levels > maxDepth }

// replanned is the levels that have been planned for a chain, if that was done again each time that it grew by one.
func replanned(chain int) int { return chain * (chain + 1) / 2 }
