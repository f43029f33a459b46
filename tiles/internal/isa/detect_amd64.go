//go:build !noasm

package isa

import "golang.org/x/sys/cpu"

// detect does not ask for F16C, which every processor with AVX2 and FMA has.
func detect() Level {
	x86 := &cpu.X86
	switch {
	case !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI2:
		return Go
	case !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512BW || !x86.HasAVX512VL:
		return AVX2
	}
	return AVX512
}
