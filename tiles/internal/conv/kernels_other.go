//go:build !amd64 || noasm

package conv

// Without assembly the level is always isa.Go, and nothing calls these.

func (*kernels) vectorToPoints(*transform) {}
func (*kernels) vectorToPixels(*transform) {}
func (*kernels) vectorPool(*poolRun)       {}
