// Package messages holds what troupe's actors say to each other: the compiled
// [Program], and the edge frames that carry tiles between workers.
//
// Seam: between the planner, the kernels and the actors.
package messages

//go:generate buf generate
