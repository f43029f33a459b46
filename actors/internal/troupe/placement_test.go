package troupe

import (
	"slices"
	"testing"
)

func TestDeal(t *testing.T) {
	for _, tc := range []struct {
		name         string
		before, want slots
		hands        []hand
	}{
		{"evenly", make(slots, 6), slots{1, 1, 2, 2, 3, 3}, []hand{{1, 1}, {2, 1}, {3, 1}}},
		{"by weight", make(slots, 8), slots{1, 1, 2, 2, 2, 2, 2, 2}, []hand{{1, 1}, {2, 3}}},
		{"only the vacant, in runs", slots{1, 9, 9, 9, 9, 2}, slots{1, 1, 1, 2, 2, 2}, []hand{{1, 1}, {2, 1}}},
		{"first to a newcomer", slots{1, 1, 9, 9}, slots{1, 1, 2, 2}, []hand{{1, 1}, {2, 1}}},
	} {
		if got := tc.before.deal(tc.hands); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
}

func TestTakeOver(t *testing.T) {
	before := slots{1, 1, 1, 1, 1, 1, 1, 1}
	for _, tc := range []struct {
		name             string
		takersTime, cost float64
		want             slots
	}{
		{"equals share what is not begun", 1, 1, slots{1, 1, 1, 1, 2, 2, 3, 3}},
		{"quicker ones take it all", 0.1, 1, slots{1, 1, 2, 2, 2, 3, 3, 3}},
		{"slower ones would not help", 6, 1, nil},
		{"the gain is not worth it", 1, 5, nil},
	} {
		got := before.takeOver([]*contender{
			{id: 1, slots: []uint32{2, 3, 4, 5, 6, 7}, count: 6, slotTime: 1},
			{id: 2, slotTime: tc.takersTime, takes: true}, {id: 3, slotTime: tc.takersTime, takes: true},
		}, tc.cost)
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
}
