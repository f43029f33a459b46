package function

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A variate draws one number from a distribution with up to two parameters.
type variate func(source rand.Source, a, b float64) float64

func gammaVariate(source rand.Source, shape, _ float64) float64 {
	if !(shape > 0) || math.IsInf(shape, 1) {
		return shape
	}
	return distuv.Gamma{Alpha: shape, Beta: 1, Src: source}.Rand()
}

func poissonVariate(source rand.Source, mean, _ float64) float64 {
	if mean == 0 {
		return 0
	}
	return distuv.Poisson{Lambda: mean, Src: source}.Rand()
}

func binomialVariate(source rand.Source, trials, p float64) float64 {
	if trials == 0 || p == 0 || p == 1 {
		return trials * p
	}
	return distuv.Binomial{N: trials, P: p, Src: source}.Rand()
}

// byRejection binds a distribution that is drawn by rejection, and so takes any number of random bits.
// The arguments are a uint64 for each element, which seeds that element's own source, and two float64 parameters.
func byRejection(draw variate) func(Spec) (Func, error) {
	const args, width = 3, 8
	return func(spec Spec) (Func, error) {
		return Func{
			Scratch: func(b *Block) int { return args * width * nd.Count(b.Out.Shape) },
			Run: func(b *Block) error {
				out := nd.As[float64](b.Out.Bytes())
				packed := func(i int) []byte {
					data := b.Scratch[i*width*len(out):][:width*len(out)]
					nd.Copy(nd.Packed(b.Args[i].DType, data, b.Out.Shape...), b.Args[i])
					return data
				}
				seeds, first, second := nd.As[uint64](packed(0)), nd.As[float64](packed(1)), nd.As[float64](packed(2))
				source := new(rand.PCG)
				for i, seed := range seeds {
					source.Seed(seed, ^seed)
					out[i] = draw(source, first[i], second[i])
				}
				return nil
			},
		}, spec.check(args, 0)
	}
}
