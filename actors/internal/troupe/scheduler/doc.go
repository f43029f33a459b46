// Package scheduler decides which of a worker's operations gets a thread and memory next.
//
// An [Op] holds nothing while it waits. When its turn comes it reserves its inputs and
// its outputs together, and none may overtake it while room is being made. So
// operations cannot deadlock over memory, and a large one is not starved.
//
// Threads go to the driver that has lately had them least, and among its jobs likewise.
// A task need not wait for another job's to end: it overtakes, and the other is paused
// between two of its blocks. Within a job, tasks that free memory go first.
//
// The scheduler sees only operations that could run now. What depends on what is
// the affair of package dataflow.
package scheduler
