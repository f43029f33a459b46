// Package actors evaluates lazy arrays.
//
// [Start] gives a [Runtime], which plans each evaluation as a job and runs it on
// workers, tile by tile. A Runtime is safe for concurrent use, and jobs take
// turns, so that a small one passes a large one.
//
// A job gives the same bits whatever the threads, workers, timing and faults. Each
// worker keeps its tiles inside a budget, and spills the rest to disk. With a
// checkpoint, a program that is run again resumes where it was stopped.
//
// Glom copies an array to the Go heap, where it is the caller's own. Force
// leaves it with the workers, in memory that the garbage collector cannot see:
// it is freed some time after the array becomes unreachable, or at once by Release.
//
// A call returns its failures, and a panic while it plans or runs is one too: see [ErrPanic].
package actors
