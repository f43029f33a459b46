package tiles

import "slices"

// fewTasks is the most tasks for which a kernel tabulates what they read. Finding that walks
// every step, which would cost a kernel that runs again and again as much as its arithmetic.
const fewTasks = 64

// readTable is what [Kernel.Reads] and [Kernel.Readers] answer, for a kernel with few tasks.
type readTable struct {
	reads   [][]Tile
	readers map[Tile][]int
	// firstRead has, for each step that is an input, where its array's first tile is among the first task's reads.
	firstRead []int
}

// table is nil for a kernel with many tasks.
func (k *Kernel) table() *readTable {
	k.tabulate.Do(func() {
		if k.Tasks() > fewTasks || k.Tasks() == 0 {
			return
		}
		t := &readTable{reads: make([][]Tile, k.Tasks()), readers: map[Tile][]int{}}
		for task := range t.reads {
			t.reads[task] = slices.Clip(k.findReads(task))
			for _, tile := range t.reads[task] {
				t.readers[tile] = append(t.readers[tile], task)
			}
		}
		for _, from := range k.sources {
			t.firstRead = append(t.firstRead, max(slices.Index(t.reads[0], from.first), 0))
		}
		k.tabulated = t
	})
	return k.tabulated
}
