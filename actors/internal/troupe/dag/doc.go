// Package dag is a compiled program as the actors see it: its nodes, who reads
// whom, the sizes of tiles, and which member owns a task.
//
// A [Graph] grows with its nodes and not with its tasks, which are arithmetic on
// grids. It never changes once a job has it, so the driver, the workers of one
// process and their work all share it. It holds no tiles and knows of no progress.
package dag
