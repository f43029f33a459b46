//go:build !amd64 || noasm

package gemm

// Without assembly the level is always isa.Go, and nothing calls these.

func (*kernels) vectorTiles(*tileRun)    {}
func (*kernels) vectorDots(*dotRun)      {}
func (*kernels) copyRows(*move)          {}
func (*kernels) transposeRows(*move)     {}
func (*kernels) vectorSelect(*selectRun) {}
