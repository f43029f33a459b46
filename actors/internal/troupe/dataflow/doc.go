// Package dataflow is one worker's part of one job: the node, boundary and tile actors,
// and the tiles that they hold.
//
// Demand flows from results to inputs. A tile actor asks for all its inputs at
// once, and each node lets only a window of its tasks be under way. A task waits
// only for earlier nodes, so no window can deadlock, and the live actors number
// at most a window for each node. A tile that is wanted and missing is restored
// from the checkpoint, asked of the peer that owns it, or computed.
//
// The actors of an attempt pass tiles by reference, and share their [Job]'s table
// of them. Of the rest of their machine they have only a [Worker] and a [Session],
// so they can reach no other job. They cure no fault: any failure stops the
// attempt, and is reported to the driver.
package dataflow
