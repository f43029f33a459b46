package random

func vectorWords([]uint64, [2]uint64, uint64) int { return 0 }
