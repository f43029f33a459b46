package tiles

import (
	"fmt"
	"slices"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

// InstructionSet names the kernels in use: "avx512", "avx2", "neon" or "go". Floats may
// round differently from one to another.
//
// Seam: for packages plans and actors.
func InstructionSet() string { return isa.Current().String() }

// InstructionSets lists those that the processor and TROUPE_ISA allow, from the slowest to the fastest.
//
// Seam: for packages plans and actors.
func InstructionSets() (names []string) {
	for _, level := range isa.Levels() {
		if level <= isa.Allowed() {
			names = append(names, level.String())
		}
	}
	return names
}

// UseInstructionSet switches the whole process to one of [InstructionSets]. A kernel gives
// the bits of a set only if that set is in use both when it is compiled and while it runs.
//
// Seam: for packages plans and actors.
func UseInstructionSet(name string) error {
	level := slices.Index(InstructionSets(), name)
	if level < 0 {
		return fmt.Errorf("%w: this process has the instruction sets %v, and not %q", ErrValue, InstructionSets(), name)
	}
	isa.Use(isa.Levels()[level])
	return nil
}
