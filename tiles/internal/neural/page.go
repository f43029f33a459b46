package neural

import (
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// PageSlots is how many tokens a page of the cache holds. Each step of decoding makes the open page anew, so it is short.
const PageSlots = 32

// PageLength is the number of float32s in one head's page. It has the keys as panels
// of a [slots, dim] matrix, and then the values as panels of a [dim, slots] one.
func PageLength(dim int) int { return PageSlots * (dim + wholePanels(dim)) }

func wholePanels(rows int) int { return ceilDiv(rows, PanelRows) * PanelRows }

// Store puts a token's key, once it is turned, and its value in a slot of a page. room is as long as a key.
func Store(page []float32, slot int, key, value, turn, room []float32) {
	dim := len(key)
	rotate(room, key, turn, 1)
	spread(page[slot/PanelRows*PanelRows*dim+slot%PanelRows:], room)
	for i := 0; i < dim; i += PanelRows {
		copy(page[PageSlots*(dim+i)+slot*PanelRows:][:PanelRows], value[i:])
	}
}

// turnRun is the argument of the kernel that does most of [rotate].
type turnRun struct {
	to, x, turn *float32
	pairs       int
	scale       float32
}

// rotate scales x and turns its first elements: each of one half with its like in the other half.
// turn has the angles' cosines and then their sines.
func rotate(to, x, turn []float32, scale float32) {
	pairs := len(turn) / 2
	run := turnRun{unsafe.SliceData(to[:len(x)]), unsafe.SliceData(x[:2*pairs]), unsafe.SliceData(turn), pairs, scale}
	for i := turnSome(&run); i < pairs; i++ {
		a, b, cos, sin := x[i], x[pairs+i], turn[i], turn[pairs+i]
		to[i], to[pairs+i] = (float32(a*cos)-float32(b*sin))*scale, (float32(b*cos)+float32(a*sin))*scale
	}
	for i := 2 * pairs; i < len(x); i++ {
		to[i] = x[i] * scale
	}
}

// keysOf and valuesOf are a page's slots from lo up to hi, which are multiples of [PanelRows].
func keysOf(page []float32, dim, lo, hi int) Panels {
	return Panels{nd.Float32, nd.BytesOf(page[lo*dim:]), (hi - lo) / PanelRows, 4 * PanelRows * dim, dim}
}

func valuesOf(page []float32, dim, lo, hi int) Panels {
	return Panels{nd.Float32, nd.BytesOf(page[PageSlots*dim+lo*PanelRows:]), ceilDiv(dim, PanelRows), 4 * PanelRows * PageSlots, hi - lo}
}
