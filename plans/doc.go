// Package plans makes every decision about a job before it runs.
//
// A [Planner] takes the lazy arrays of package expr through the passes that
// [PassNames] lists: it expands them to primitives, fuses those into nodes, and
// chooses each node's grid. The result is a [Plan], which an [Executor] runs.
//
// A plan depends only on the graph and the [Options], never on the machine, its
// threads or its workers. That is why a job has the same bits everywhere.
//
// Programs that use troupe need only [Pass], [Step], [Plan.Explain] and [ErrMemoryLimit].
// The rest are seams to package actors, whose Runtime holds a Planner and is its Executor.
package plans
