// Package snapshot decides which of a worker's tiles go into the checkpoint, and which may leave it.
//
// The live tiles sum up all the work done so far, so a snapshot of them every
// few seconds is all that a later run needs. Tiles that leave the runtime, for
// the caller or a file, have no successors, and are saved as they are made.
//
// Writing is held to a small share of the time spent computing, so a job that makes
// large tiles quickly stores few of them. Only tiles that the user has asked for
// are stored whatever that costs. Reading them back is the affair of package dataflow.
package snapshot
