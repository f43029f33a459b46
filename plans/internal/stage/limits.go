package stage

// Limits are the sizes that planning works to. They come from the user's options alone,
// never from the machine, so that a program has the same grids everywhere.
type Limits struct {
	// Tile is the size that a tile should not exceed.
	Tile int
	// Strict is set if the user chose Tile. It then binds products and fused values too.
	Strict bool
	// Task is the most that one task should read and write.
	Task int
	// Memory is the user's budget, or 0.
	Memory int
}

const (
	defaultTile = 8 << 20
	defaultTask = 512 << 20
	// BlockBytes is what a block's live values should fit in: about half of a core's second-level cache.
	// It is an eighth over a power of two, so that a halo or a few vectors do not halve a block.
	BlockBytes = 576 << 10
)

// NewLimits derives the limits from the largest tile and the budget. Either may be 0.
func NewLimits(tile, memory int) Limits {
	l := Limits{Tile: defaultTile, Task: defaultTask, Memory: memory}
	if tile > 0 {
		l.Tile, l.Strict, l.Task = tile, true, max(defaultTask, 8*tile)
	}
	if memory > 0 {
		l.Tile, l.Task = max(min(l.Tile, memory/32), 1), max(memory/4, 1)
	}
	return l
}

// Quartered is l with tiles and tasks of a quarter of the size.
func (l Limits) Quartered() Limits {
	l.Tile, l.Task = max(l.Tile/4, 1), max(l.Task/4, 1)
	return l
}

// Row is the size of the largest stretch of an array that a fused step may need whole.
func (l Limits) Row() int { return min(l.Tile, 64<<10) }

// Operand is the size of the largest array that every block may read whole.
func (l Limits) Operand() int { return min(l.Tile, 256<<10) }
