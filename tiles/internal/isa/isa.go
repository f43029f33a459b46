// Package isa chooses the instruction set that kernels use.
//
// The choice is made at start-up: the best level that the processor and
// the build support, lowered by the environment variable TROUPE_ISA ("avx2" or
// "go"). A value that is unknown, or is not supported, is ignored. Under the
// build tag noasm, and off amd64 and arm64, the level is always [Go].
package isa

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// Level is an instruction set. A higher level includes the lower ones of its architecture.
type Level uint8

// The levels.
const (
	Go     Level = iota // portable Go
	NEON                // of every arm64 processor
	AVX2                // with FMA, F16C and BMI2
	AVX512              // F, DQ, BW and VL
)

var names = [...]string{Go: "go", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}

func (l Level) String() string {
	if int(l) < len(names) {
		return names[l]
	}
	return fmt.Sprintf("Level(%d)", uint8(l))
}

// VectorBytes is the size of a vector, or 0 for [Go].
func (l Level) VectorBytes() int { return [...]int{NEON: 16, AVX2: 32, AVX512: 64}[l] }

// upTo lists the levels that l includes, lowest first.
func (l Level) upTo() []Level {
	if l == NEON {
		return []Level{Go, NEON}
	}
	return slices.DeleteFunc([]Level{Go, AVX2, AVX512}, func(other Level) bool { return other > l })
}

// Parse is the inverse of [Level.String], and ignores case.
func Parse(name string) (Level, error) {
	for level, known := range names {
		if strings.EqualFold(name, known) {
			return Level(level), nil
		}
	}
	return Go, fmt.Errorf("unknown instruction set %q; use avx512, avx2, neon or go", name)
}

var (
	supported = detect()
	allowed   = lowered(supported, os.Getenv("TROUPE_ISA"))
	current   atomic.Uint32
)

func init() { current.Store(uint32(allowed)) }

func lowered(level Level, request string) Level {
	if asked, err := Parse(request); err == nil && slices.Contains(level.upTo(), asked) {
		return asked
	}
	return level
}

// Supported is the best level that this processor and build can run.
func Supported() Level { return supported }

// Allowed is [Supported], lowered by the environment.
func Allowed() Level { return allowed }

// Levels lists every level up to [Supported], lowest first.
func Levels() []Level { return supported.upTo() }

// Current is the level that kernels use.
func Current() Level { return Level(current.Load()) }

// Use sets the level for the whole process until restore is called. For one that is not among [Levels],
// it takes [Supported]. Kernels that were prepared earlier may keep the level they had.
func Use(level Level) (restore func()) {
	previous := current.Swap(uint32(lowered(supported, level.String())))
	return func() { current.Store(previous) }
}
