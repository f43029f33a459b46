package tiles

import "slices"

// fewTasks is the most tasks for which a kernel tabulates what they read. Finding that walks
// every step, which would cost a kernel that runs again and again as much as its arithmetic.
const fewTasks = 64

// readTable is what [Kernel.Reads] and [Kernel.Readers] answer, for a kernel with few tasks.
type readTable struct {
	reads   [][]Tile
	readers map[Tile][]int
}

// table is nil for a kernel with many tasks.
func (k *Kernel) table() *readTable {
	k.tabulate.Do(func() {
		if k.Tasks() > fewTasks {
			return
		}
		t := &readTable{reads: make([][]Tile, k.Tasks()), readers: map[Tile][]int{}}
		for task := range t.reads {
			t.reads[task] = slices.Clip(k.findReads(task))
			for _, tile := range t.reads[task] {
				t.readers[tile] = append(t.readers[tile], task)
			}
		}
		k.tabulated = t
	})
	return k.tabulated
}
