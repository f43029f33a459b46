package shard

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	dpAxis, tpAxis = "dp", "tp"
	// maxRanks bounds a pass, whose graph grows with the square of the ranks.
	maxRanks = 256
)

// Mesh is a grid of ranks. An axis of size 0 counts as 1. Ranks are numbered along TP first.
type Mesh struct {
	// DP groups each take a part of the batch, and hold all the parameters.
	DP int
	// TP ranks in each group share the parameters between them.
	TP int
}

// ParseMesh reads a mesh such as "tp=2" or "dp=2,tp=4".
func ParseMesh(text string) (Mesh, error) {
	var m Mesh
	sizes := map[string]*int{dpAxis: &m.DP, tpAxis: &m.TP}
	for item := range strings.SplitSeq(text, ",") {
		axis, value, _ := strings.Cut(strings.TrimSpace(item), "=")
		size, err := strconv.Atoi(value)
		switch {
		case sizes[axis] == nil:
			return Mesh{}, fmt.Errorf("mesh %q: there is no axis %q; write dp=N, tp=N or both, as in dp=2,tp=2", text, axis)
		case *sizes[axis] != 0:
			return Mesh{}, fmt.Errorf("mesh %q: %s is given twice", text, axis)
		case err != nil || size < 1:
			return Mesh{}, fmt.Errorf("mesh %q: %s needs a size of 1 or more, as in %s=2", text, axis, axis)
		}
		*sizes[axis] = size
	}
	return m.checked()
}

// checked is m with both sizes set.
func (m Mesh) checked() (Mesh, error) {
	if m.DP < 0 || m.TP < 0 || max(m.DP, 1) > maxRanks/max(m.TP, 1) {
		return Mesh{}, fmt.Errorf("mesh dp=%d,tp=%d: a mesh has from 1 to %d ranks", m.DP, m.TP, maxRanks)
	}
	return Mesh{DP: max(m.DP, 1), TP: max(m.TP, 1)}, nil
}

// String is the form that [ParseMesh] reads.
func (m Mesh) String() string { return fmt.Sprintf("dp=%d,tp=%d", max(m.DP, 1), max(m.TP, 1)) }

func (m Mesh) ranks() int { return m.DP * m.TP }

// share is the interval of a length that one of several takes. The first take the remainder.
func share(length, index, among int) (lo, hi int) {
	each, extra := length/among, length%among
	return index*each + min(index, extra), (index+1)*each + min(index+1, extra)
}
