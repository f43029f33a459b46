// Package isa chooses the instruction set that kernels use.
//
// The choice is made at start-up: the best level that the processor and
// the build support, lowered by the environment variable TROUPE_ISA ("avx2" or
// "go"). A value that is unknown, or above what is supported, is ignored. Under
// the build tag noasm, and off amd64, the level is always [Go].
package isa

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// Level is an instruction set. A higher level includes the lower ones.
type Level uint8

// The levels.
const (
	Go     Level = iota // portable Go
	AVX2                // with FMA, F16C and BMI2
	AVX512              // F, DQ, BW and VL
)

var names = [...]string{Go: "go", AVX2: "avx2", AVX512: "avx512"}

func (l Level) String() string {
	if int(l) < len(names) {
		return names[l]
	}
	return fmt.Sprintf("Level(%d)", uint8(l))
}

// Parse is the inverse of [Level.String], and ignores case.
func Parse(name string) (Level, error) {
	for level, known := range names {
		if strings.EqualFold(name, known) {
			return Level(level), nil
		}
	}
	return Go, fmt.Errorf("unknown instruction set %q; use avx512, avx2 or go", name)
}

var (
	supported = detect()
	allowed   = lowered(supported, os.Getenv("TROUPE_ISA"))
	current   atomic.Uint32
)

func init() { current.Store(uint32(allowed)) }

func lowered(level Level, request string) Level {
	if asked, err := Parse(request); err == nil {
		return min(level, asked)
	}
	return level
}

// Supported is the best level that this processor and build can run.
func Supported() Level { return supported }

// Allowed is [Supported], lowered by the environment.
func Allowed() Level { return allowed }

// Levels lists every level up to [Supported], lowest first.
func Levels() []Level { return []Level{Go, AVX2, AVX512}[:supported+1] }

// Current is the level that kernels use.
func Current() Level { return Level(current.Load()) }

// Use sets the level for the whole process, at most to [Supported], until
// restore is called. Kernels that were prepared earlier may
// keep the level they had.
func Use(level Level) (restore func()) {
	previous := current.Swap(uint32(min(level, supported)))
	return func() { current.Store(previous) }
}
