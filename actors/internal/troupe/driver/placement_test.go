package driver

import (
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors/internal/troupe/dag"
)

func TestAssign(t *testing.T) {
	for _, tc := range []struct {
		name         string
		before, want dag.Slots
		owners       []owner
	}{
		{"evenly", make(dag.Slots, 6), dag.Slots{1, 1, 2, 2, 3, 3}, []owner{{1, 1}, {2, 1}, {3, 1}}},
		{"by weight", make(dag.Slots, 8), dag.Slots{1, 1, 2, 2, 2, 2, 2, 2}, []owner{{1, 1}, {2, 3}}},
		{"only the vacant, in runs", dag.Slots{1, 9, 9, 9, 9, 2}, dag.Slots{1, 1, 1, 2, 2, 2}, []owner{{1, 1}, {2, 1}}},
		{"first to a newcomer", dag.Slots{1, 1, 9, 9}, dag.Slots{1, 1, 2, 2}, []owner{{1, 1}, {2, 1}}},
	} {
		if got := assign(tc.before, tc.owners); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
}

func TestTakeOver(t *testing.T) {
	before := dag.Slots{1, 1, 1, 1, 1, 1, 1, 1}
	for _, tc := range []struct {
		name             string
		takersTime, cost float64
		want             dag.Slots
	}{
		{"equals share what is not begun", 1, 1, dag.Slots{1, 1, 1, 1, 2, 2, 3, 3}},
		{"quicker ones take it all", 0.1, 1, dag.Slots{1, 1, 2, 2, 2, 3, 3, 3}},
		{"slower ones would not help", 6, 1, nil},
		{"the gain is not worth it", 1, 5, nil},
	} {
		got := takeOver(before, []*contender{
			{id: 1, slots: []uint32{2, 3, 4, 5, 6, 7}, count: 6, slotTime: 1},
			{id: 2, slotTime: tc.takersTime, takes: true}, {id: 3, slotTime: tc.takersTime, takes: true},
		}, tc.cost)
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
}
