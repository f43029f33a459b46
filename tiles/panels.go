package tiles

import (
	"github.com/troupe-array/troupe/tiles/internal/nd"
	"github.com/troupe-array/troupe/tiles/internal/neural"
)

// A language model's weights are held in panels of PanelRows rows, and its cache in pages of PageSlots
// tokens. BFloat16Panels is the dtype of panels that hold the upper halves of float32s.
//
// Seam: for package plans.
const (
	PanelRows      = neural.PanelRows
	PageSlots      = neural.PageSlots
	BFloat16Panels = DType(neural.BFloat16)
)

// PanelLength is the number of elements in a panel whose rows have a depth.
//
// Seam: for package plans.
func PanelLength(dtype DType, depth int) int { return neural.PanelLength(nd.DType(dtype), depth) }

// PageLength is the number of elements in one head's page of a cache.
//
// Seam: for package plans.
func PageLength(dim int) int { return neural.PageLength(dim) }
