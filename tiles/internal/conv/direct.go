package conv

import (
	"github.com/troupe-array/troupe/tiles/internal/gemm"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A matrix of patches has a row for each term of the sum, and a column for each pixel of the result.
const (
	mostTerms   = 256
	mostPixels  = 1024
	mostFilters = 512
	patchBytes  = 256 << 10
)

// patchPitch is an odd number of cache lines, which spreads rows over all sets of the cache.
func patchPitch(size, pixels int) int { return (nd.WholeLines(pixels*size) | nd.Line) / size }

func directRooms(dtype nd.DType, out, filters []int) rooms {
	size, count := dtype.Size(), min(filters[0], mostFilters)
	terms := max(min(nd.Count(filters[1:]), mostTerms), 1)
	pixels := min(out[2]*out[3], patchBytes/(terms*size), mostPixels)
	return rooms{
		terms * patchPitch(size, pixels) * size,
		count * terms * size,
		gemm.Scratch(dtype, count, pixels, terms),
	}
}

// direct adds one block of terms to the results of one block of filters.
type direct struct {
	*correlation
	weights           matrix
	filter, term      int // the first of each
	patches, gemmRoom []byte
}

func (c *correlation) directly(scratch []byte) {
	parts := divide(scratch, directRooms(c.dtype, c.out.Shape, c.filters.Shape))
	count, terms := c.filters.Shape[0], nd.Count(c.filters.Shape[1:])
	height, width := c.out.Shape[2], c.out.Shape[3]
	pixels := min(patchBytes/(min(terms, mostTerms)*c.size), mostPixels)
	rows, cols := max(pixels/width, 1), min(pixels, width)
	for filter := 0; filter < count; filter += mostFilters {
		for term := 0; term < terms; term += mostTerms {
			weights := c.weights(parts[1], filter, min(mostFilters, count-filter), term, min(mostTerms, terms-term))
			d := direct{c, weights, filter, term, parts[0], parts[2]}
			for n := range c.out.Shape[0] {
				for y := 0; y < height; y += rows {
					for x := 0; x < width; x += cols {
						d.rectangle(n, y, x, min(rows, height-y), min(cols, width-x))
					}
				}
			}
		}
	}
}

// locate turns a term's number into its channel and its place in the window.
func (c *correlation) locate(term int) (channel, i, j int) {
	height, width := c.filters.Shape[2], c.filters.Shape[3]
	return term / width / height, term / width % height, term % width
}

// taps is the number of terms from one channel to the next.
func (c *correlation) taps() int { return c.filters.Shape[2] * c.filters.Shape[3] }

// weights returns some terms of some filters as a matrix, in room if they are not one already.
func (c *correlation) weights(room []byte, filter, count, term, terms int) matrix {
	f := &c.filters
	if f.IsPacked() {
		pitch := nd.Count(f.Shape[1:])
		return rowMajor(f.Data, f.Offset+filter*pitch+term, count, terms, pitch)
	}
	for t := range min(c.taps(), terms) {
		channel, i, j := c.locate(term + t)
		shape := [2]int{count, ceilDiv(terms-t, c.taps())}
		to := matrix{room, t, shape, [2]int{terms, c.taps()}}
		from := matrix{f.Data, index(f, filter, channel, i, j), shape, [2]int(f.Strides)}
		nd.Copy(c.view(&to), c.view(&from))
	}
	return rowMajor(room, 0, count, terms, terms)
}

// rectangle computes pixels that are adjacent in the result: whole rows, or part of one.
func (d *direct) rectangle(n, y, x, rows, cols int) {
	count, terms, pitch := d.weights.shape[0], d.weights.shape[1], patchPitch(d.size, rows*cols)
	for t := range min(d.taps(), terms) {
		channel, i, j := d.locate(d.term + t)
		to := box{d.patches, t * pitch, [3]int{ceilDiv(terms-t, d.taps()), rows, cols}, [3]int{d.taps() * pitch, cols, 1}}
		d.gather(to, n, channel, y*d.Stride+i-d.PadTop, x*d.Stride+j-d.PadLeft)
	}
	patches := rowMajor(d.patches, 0, terms, rows*cols, pitch)
	out := rowMajor(d.out.Data, d.result(n, d.filter, y, x), count, rows*cols, d.out.Shape[2]*d.out.Shape[3])
	d.multiply(&out, &d.weights, &patches, d.term > 0, d.gemmRoom)
}
