package neural

import "github.com/troupe-array/troupe/tiles/internal/nd"

// PageSlots is how many tokens a page of the cache holds.
const PageSlots = 64

// PageLength is the number of float32s in one head's page. It has the keys as panels
// of a [slots, dim] matrix, and then the values as panels of a [dim, slots] one.
func PageLength(dim int) int { return PageSlots * (dim + wholePanels(dim)) }

func wholePanels(rows int) int { return ceilDiv(rows, PanelRows) * PanelRows }

// Store puts a token's key, once it is turned, and its value in a slot of a page.
func Store(page []float32, slot int, key, value, turn []float32) {
	dim := len(key)
	rotate(page[slot/PanelRows*PanelRows*dim+slot%PanelRows:], PanelRows, key, turn, 1)
	for i := 0; i < dim; i += PanelRows {
		copy(page[PageSlots*(dim+i)+slot*PanelRows:][:PanelRows], value[i:])
	}
}

// rotate scales x and turns its first elements: each of one half with its like in the other half.
// turn has the angles' cosines and then their sines. The results lie a stride apart.
func rotate(to []float32, stride int, x, turn []float32, scale float32) {
	pairs := len(turn) / 2
	first, second, sines := x[:pairs], x[pairs:][:pairs], turn[pairs:][:pairs]
	for i, cos := range turn[:pairs] {
		a, b, sin := first[i], second[i], sines[i]
		to[i*stride], to[(pairs+i)*stride] = (a*cos-b*sin)*scale, (b*cos+a*sin)*scale
	}
	for i := 2 * pairs; i < len(x); i++ {
		to[i*stride] = x[i] * scale
	}
}

// keysOf and valuesOf are a page's slots from lo up to hi, which are multiples of [PanelRows].
func keysOf(page []float32, dim, lo, hi int) Panels {
	return Panels{nd.Float32, nd.BytesOf(page[lo*dim:]), (hi - lo) / PanelRows, 4 * PanelRows * dim, dim}
}

func valuesOf(page []float32, dim, lo, hi int) Panels {
	return Panels{nd.Float32, nd.BytesOf(page[PageSlots*dim+lo*PanelRows:]), ceilDiv(dim, PanelRows), 4 * PanelRows * PageSlots, hi - lo}
}
