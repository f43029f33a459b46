//go:build !noasm

package isa

func detect() Level { return NEON }
