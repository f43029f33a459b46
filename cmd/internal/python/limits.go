package python

// The limits of a script. docs/scripts.md states them.
const (
	maxItems     = 1 << 27 // in one list, tuple, dict or set
	maxText      = 1 << 30 // bytes in one str
	maxBits      = 1 << 24 // in one int
	maxDigits    = 4300    // in an int read from or written as decimal text, as in CPython
	maxDataDepth = 1000    // of containers that are printed, compared or hashed
	maxHeight    = 3000    // of the tree of a script

	maxGenerators = 100_000 // generator functions that have started and not ended

	defaultRecursionLimit = 1000

	// maxStack bounds the sum of the heights of the running functions' trees,
	// and so the Go stack, whatever the recursion limit.
	maxStack = 500_000
)

// CheckLength refuses a list, or another container, of n items if that is too many.
func CheckLength(n int) error {
	if n > maxItems {
		return tooManyItems(n)
	}
	return nil
}

func tooManyItems(n int) error {
	return fatalf(MemoryError, "%d items are too many for a list, tuple, dict or set: the limit is %d; use an array",
		n, maxItems)
}

func checkText(n int) error {
	if n > maxText {
		return fatalf(MemoryError, "a string of %d bytes is too long: the limit is %d", n, maxText)
	}
	return nil
}

// CheckBits refuses an integer of n bits if that is too many.
func CheckBits(n float64) error {
	if n > maxBits {
		return fatalf(MemoryError, "an integer of %.0f bits is too large: the limit is %d; use a float", n, maxBits)
	}
	return nil
}

// descend counts one more level of nested data. If it succeeds, the caller must ascend.
func (th *Thread) descend() error {
	if th.dataDepth >= maxDataDepth {
		return Errorf(recursionError, "maximum recursion depth exceeded: data is nested over %d deep", maxDataDepth)
	}
	if err := th.Interrupted(); err != nil {
		return err
	}
	th.dataDepth++
	return nil
}

func (th *Thread) ascend() { th.dataDepth-- }

// Nested runs f one level deeper in nested data, or fails if that is too deep.
// A function that recurses over a script's values uses it to stay safe from cycles.
func (th *Thread) Nested(f func() error) error {
	if err := th.descend(); err != nil {
		return err
	}
	defer th.ascend()
	return f()
}
