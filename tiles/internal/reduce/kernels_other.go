//go:build !amd64 || noasm

package reduce

func vectorKernel(string) func(*task) { return nil }
