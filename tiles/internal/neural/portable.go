package neural

import (
	"math"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

func floats(at unsafe.Pointer, offset, count int) []float32 {
	return unsafe.Slice((*float32)(unsafe.Add(at, offset)), count)
}

func (r *productRun) panel(dtype nd.DType, offset int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(r.weights, offset)), PanelLength(dtype, r.depth)*dtype.Size())
}

func portableProduct(dtype nd.DType, r *productRun) {
	var room [sumDepth * PanelRows]float32
	stretch := sumDepth
	if dtype == nd.Int8 {
		stretch = blockDepth
	}
	for stream := range r.streams {
		for p := range r.panels {
			panel, out := r.panel(dtype, stream*r.apart+p*r.pitch), stream*r.outApart+4*p*PanelRows
			for k := 0; k < r.depth; k += stretch {
				depth, block := min(stretch, r.depth-k), panel[PanelLength(dtype, k)*dtype.Size():]
				weights := widenBlock(dtype, room[:depth*PanelRows], block)
				for row := range r.rows {
					var sums [PanelRows]float32
					if dtype == nd.Int8 {
						quantizedProducts(&sums, (*quantized)(unsafe.Add(r.x, row*r.xRow+4*QuantizedLength(k))), weights, scalesOf(block))
					} else {
						addProducts(sums[:], floats(r.x, row*r.xRow+4*k, depth), weights)
					}
					totals := floats(r.out, out+row*r.outRow, PanelRows)
					if k == 0 && r.accumulate == 0 {
						clear(totals)
					}
					for i, sum := range sums {
						totals[i] += sum
					}
				}
			}
		}
	}
}

// quantizedProducts adds whole numbers as floats, which hold such sums exactly.
func quantizedProducts(sums *[PanelRows]float32, x *quantized, weights, scales []float32) {
	var factors [blockDepth]float32
	for k, value := range x.values {
		factors[k] = float32(value)
	}
	addProducts(sums[:], factors[:len(weights)/PanelRows], weights)
	for i := range sums {
		sums[i] = float32(sums[i] * scales[i] * x.scale)
	}
}

// addProducts keeps eight sums in registers at a time.
func addProducts(sums, x, weights []float32) {
	for half := 0; half < PanelRows; half += 8 {
		s := (*[8]float32)(sums[half:])
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for k, factor := range x {
			w := (*[8]float32)(weights[k*PanelRows+half:])
			s0, s1, s2, s3 = s0+factor*w[0], s1+factor*w[1], s2+factor*w[2], s3+factor*w[3]
			s4, s5, s6, s7 = s4+factor*w[4], s5+factor*w[5], s6+factor*w[6], s7+factor*w[7]
		}
		*s = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

// widenBlock gives as many weights of a block as there is room for, in float32 and without any scale.
func widenBlock(dtype nd.DType, room []float32, block []byte) []float32 {
	switch dtype {
	case nd.Float32:
		return nd.As[float32](block)
	case nd.Float16:
		for i, h := range nd.As[nd.Half](block)[:len(room)] {
			room[i] = h.Float32()
		}
	case BFloat16:
		for k := range len(room) / PanelRows {
			to, shift := (*[PanelRows]float32)(room[k*PanelRows:]), k%2*16
			for row, pair := range (*[PanelRows]uint32)(nd.As[uint32](block)[k/2*PanelRows:]) {
				to[row] = math.Float32frombits(pair >> shift << 16)
			}
		}
	default:
		for i := range room {
			room[i] = float32(weightAt(block, i%PanelRows, i/PanelRows))
		}
	}
	return room
}

func portableQuantize(r *quantizeRun) {
	const sign, rounder = 1 << 31, 3 << 22
	for i := range r.blocks {
		values, to := floats(r.from, 4*i*blockDepth, blockDepth), &unsafe.Slice(r.to, r.blocks)[i]
		var largest uint32
		for _, value := range values {
			largest = max(largest, math.Float32bits(value)&^sign)
		}
		to.scale, to.offset = math.Float32frombits(largest)/math.MaxInt8, 0
		inverse := min(1/to.scale, math.MaxFloat32)
		for k, value := range values {
			to.values[k] = int8(math.Float32bits(float32(value*inverse) + rounder))
			to.offset -= weightBias * int32(to.values[k])
		}
	}
}

// weighRun is the argument of the kernel that raises greatest to the greatest of some scores, replaces each by the
// exponential of its difference from that, or by 0 if that is below least, and gives their sum. Sixteen divides the count.
type weighRun struct {
	scores               unsafe.Pointer
	count                int
	greatest, least, sum float32
}

func portableWeigh(r *weighRun) {
	scores := floats(r.scores, 0, r.count)
	for _, score := range scores {
		r.greatest = max(r.greatest, score)
	}
	r.sum = 0
	for i, score := range scores {
		if scores[i] = 0; !(score-r.greatest < r.least) {
			scores[i] = float32(math.Exp(float64(score - r.greatest)))
		}
		r.sum += scores[i]
	}
}
