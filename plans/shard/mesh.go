package shard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	dpAxis, cpAxis, epAxis, tpAxis = "dp", "cp", "ep", "tp"
	// maxRanks bounds a pass, whose graph grows with the square of the ranks.
	maxRanks = 256
)

// Mesh is a grid of ranks. An axis of size 0 counts as 1. Ranks are numbered along TP first, then EP, CP and DP.
type Mesh struct {
	// DP groups each take a part of the batch, and hold all the parameters.
	DP int
	// TP ranks in each group share the parameters between them.
	TP int
	// CP groups each take a part of the positions, and hold all the parameters.
	CP int
	// EP groups take parts of the positions too, and share the experts between them.
	EP int
}

// ParseMesh reads a mesh such as "tp=2" or "dp=2,ep=2,tp=4".
func ParseMesh(text string) (Mesh, error) {
	var m Mesh
	sizes := map[string]*int{dpAxis: &m.DP, cpAxis: &m.CP, epAxis: &m.EP, tpAxis: &m.TP}
	for item := range strings.SplitSeq(text, ",") {
		axis, value, _ := strings.Cut(strings.TrimSpace(item), "=")
		size, err := strconv.Atoi(value)
		switch {
		case sizes[axis] == nil:
			return Mesh{}, fmt.Errorf("mesh %q: there is no axis %q; give sizes to dp, tp, cp or ep, as in dp=2,tp=2", text, axis)
		case *sizes[axis] != 0:
			return Mesh{}, fmt.Errorf("mesh %q: %s is given twice", text, axis)
		case err != nil || size < 1:
			return Mesh{}, fmt.Errorf("mesh %q: %s needs a size of 1 or more, as in %s=2", text, axis, axis)
		}
		*sizes[axis] = size
	}
	return m.checked()
}

// checked is m with DP and TP set.
func (m Mesh) checked() (Mesh, error) {
	m.DP, m.TP = cmp.Or(m.DP, 1), cmp.Or(m.TP, 1)
	if min(m.DP, m.TP, m.CP, m.EP) < 0 || max(m.DP, m.TP, m.CP, m.EP) > maxRanks || m.ranks() > maxRanks {
		return Mesh{}, fmt.Errorf("mesh %v: a mesh has from 1 to %d ranks", m, maxRanks)
	}
	return m, nil
}

// String is the form that [ParseMesh] reads.
func (m Mesh) String() string {
	var items []string
	for _, axis := range m.axes() {
		items = append(items, fmt.Sprint(axis.name, "=", axis.size))
	}
	return strings.Join(items, ",")
}

type meshAxis struct {
	name string
	size int
}

// axes are those that people are shown, the slowest first.
func (m Mesh) axes() []meshAxis {
	return slices.Concat([]meshAxis{{dpAxis, cmp.Or(m.DP, 1)}}, m.laneAxes(), []meshAxis{{tpAxis, cmp.Or(m.TP, 1)}})
}

// laneAxes are those that split the positions.
func (m Mesh) laneAxes() []meshAxis {
	return slices.DeleteFunc([]meshAxis{{cpAxis, m.CP}, {epAxis, m.EP}}, func(a meshAxis) bool { return a.size == 0 || a.size == 1 })
}

func (m Mesh) ranks() int { return m.DP * m.lanes() * m.TP }

// lanes counts the tensor-parallel groups that share the positions of one part of the batch.
func (m Mesh) lanes() int { return max(m.CP, 1) * m.experts() }

// experts counts the lanes that share the experts.
func (m Mesh) experts() int { return max(m.EP, 1) }

// share is the interval of a length that one of several takes. The first take the remainder.
func share(length, index, among int) (lo, hi int) {
	each, extra := length/among, length%among
	return index*each + min(index, extra), (index+1)*each + min(index+1, extra)
}
