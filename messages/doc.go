// Package messages holds what troupe's actors say to each other: the compiled
// [Program], and the edge frames that carry tiles between workers.
//
// The schemas grow only by addition. Programs that use troupe seldom need this
// package; it is the seam between the planner, the kernels and the actors.
package messages

//go:generate buf generate
