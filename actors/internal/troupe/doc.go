// Package troupe holds the actors that run a program.
//
// A driver supervises one job actor for each evaluation, and any [Child] of another
// package, such as a dispatch run. A worker supervises a node actor for each node that it has a
// hand in, and a node supervises a tile actor for each task under way.
//
// Demand flows from results to inputs. A tile actor asks for all its inputs at
// once, and each node lets only a window of its tasks be under way. A task waits
// only for earlier nodes, so no window can deadlock, and the live actors number
// at most a window for each node.
//
// Every fault has one cure: the job begins a new attempt among the members that
// are left. Workers then forget who waits for what, and keep their finished
// tiles. Whatever is wanted and missing is restored or computed again.
//
// The actors of one machine take turns, so they pass tiles by reference and
// share their worker's ledger without locks. Machines share nothing but
// envelopes. All reach the world through [env.Env] alone, and never depend on
// the order of a map, so that a seed decides a simulated run.
package troupe
