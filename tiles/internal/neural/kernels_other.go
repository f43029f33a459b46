//go:build !amd64 || noasm

package neural

import "github.com/troupe-array/troupe/tiles/internal/nd"

func product(dtype nd.DType, run *productRun) { portableProduct(dtype, run) }

func quantize(run *quantizeRun) { portableQuantize(run) }

func weigh(run *weighRun) { portableWeigh(run) }

func turnSome(*turnRun) int { return 0 }
