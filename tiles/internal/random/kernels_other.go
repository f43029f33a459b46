//go:build !amd64 || noasm

package random

func vectorWords([]uint64, [2]uint64, uint64) int { return 0 }

func vectorUniform[T float32 | float64]([]T, []uint64) int { return 0 }

func vectorInside[T float32 | float64]([]T, []uint64, *ziggurat) int { return 0 }
