package tiles

// Tile names one tile of one output of a program's node.
type Tile struct{ Node, Output, Index int }
