package troupe

import (
	"slices"
	"testing"
)

func TestANewcomerTakesItsShare(t *testing.T) {
	for _, tc := range []struct {
		name         string
		before, want slots
		members      int
		formerly     []int
	}{
		{"the last of one member's", slots{1, 1, 1, 1}, slots{1, 1, 1, 1, 9, 9, 9, 9}, 2, nil},
		{"from the busiest", slots{1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2}, slots{1, 1, 1, 1, 9, 9, 9, 9, 2, 2, 2, 2}, 3, nil},
		{"its former slots first", slots{2, 2, 2, 2, 2, 2, 2, 2}, slots{9, 9, 9, 2, 2, 2, 2, 9}, 2, []int{0, 1, 2}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := tc.before.refine(tc.members)
			got.yield(9, len(got)/tc.members, func(slot int) bool { return slices.Contains(tc.formerly, slot) })
			if !slices.Equal(got, tc.want) {
				t.Errorf("got %v, want %v", got, tc.want)
			}
		})
	}
}

func TestRefiningMovesNoTask(t *testing.T) {
	coarse := slots{1, 2, 2, 3, 1}
	fine := coarse.refine(7)
	for tasks := 1; tasks < 100; tasks++ {
		for task := range tasks {
			if coarse.owner(task, tasks) != fine.owner(task, tasks) {
				t.Fatalf("task %d of %d has moved", task, tasks)
			}
		}
	}
}
