package reduce

import "github.com/troupe-array/troupe/tiles/internal/nd"

func vectorKernels(operation, nd.DType) (kernels, bool) { return kernels{}, false }
