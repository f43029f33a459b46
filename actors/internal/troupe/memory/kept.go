package memory

import (
	"maps"
	"slices"
)

// Kept holds a worker's tiles of the arrays that one driver keeps between jobs.
type Kept struct {
	pool *Pool
	// arrays has the tiles by handle and index. Those that are elsewhere are nil.
	arrays map[uint64][]*Buffer
}

func NewKept(pool *Pool) *Kept { return &Kept{pool: pool, arrays: map[uint64][]*Buffer{}} }

// Get returns nil if the tile is not here.
func (k *Kept) Get(handle uint64, index int) *Buffer {
	if array := k.arrays[handle]; index < len(array) && array[index] != nil && !array[index].lost {
		return array[index]
	}
	return nil
}

// Put leaves a sound tile in place, since tasks may have borrowed it.
func (k *Kept) Put(handle uint64, index int, b *Buffer) {
	if k.Get(handle, index) != nil {
		return
	}
	if missing := index + 1 - len(k.arrays[handle]); missing > 0 {
		k.arrays[handle] = append(k.arrays[handle], make([]*Buffer, missing)...)
	}
	k.pool.Retain(b)
	if old := k.arrays[handle][index]; old != nil {
		k.pool.Release(old)
	}
	k.arrays[handle][index] = b
}

// Release lets go of an array.
func (k *Kept) Release(handle uint64) {
	for _, b := range k.arrays[handle] {
		if b != nil {
			k.pool.Release(b)
		}
	}
	delete(k.arrays, handle)
}

func (k *Kept) ReleaseAll() {
	for _, handle := range slices.Sorted(maps.Keys(k.arrays)) {
		k.Release(handle)
	}
}
