package neural

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/isa"
)

// squaresRun is the argument of the kernel that sums the squares of x's whole vectors, and leaves the rest in count.
type squaresRun struct {
	x     *float32
	count int
	sum   float32
}

// scaleRun is likewise that of the kernel that does most of [scale].
type scaleRun struct {
	to, x, weights *float32
	count          int
	factor         float32
}

// Normalize divides x by the root of its mean square plus epsilon, and multiplies it by the weights.
func Normalize(to, x, weights []float32, epsilon float32) {
	run := squaresRun{x: unsafe.SliceData(x), count: len(x)}
	vectorSquares(isa.Current(), &run)
	sum := float64(run.sum)
	for _, value := range x[len(x)-run.count:] {
		sum += float64(value) * float64(value)
	}
	scale(to, x, weights[:len(x)], float32(1/math.Sqrt(sum/float64(len(x))+float64(epsilon))))
}

// scale multiplies x by a factor and then by the weights, unless they are nil.
func scale(to, x, weights []float32, factor float32) {
	var run scaleRun // A literal would be copied, which waits for all earlier stores.
	run.to, run.x, run.weights = unsafe.SliceData(to[:len(x)]), unsafe.SliceData(x), unsafe.SliceData(weights)
	run.count, run.factor = len(x), factor
	vectorScale(isa.Current(), &run)
	for i := len(x) - run.count; i < len(x); i++ {
		if to[i] = x[i] * factor; weights != nil {
			to[i] *= weights[i]
		}
	}
}
