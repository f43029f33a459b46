// Package promises has the tests that hold troupe to its word: that the recorded Go API,
// commands and script functions are all still there, that the source suits every system of a
// release, and that the manual's examples work.
//
// To record additions, run
//
//	go test ./cmd/internal/promises -run Recorded -record
//
// # Seams
//
// An exported name is not recorded if a line of its comment starts with "Seam:", or a line of
// the comment on its package, type or group does. The manual, the examples and the recorded
// names must do without such names.
//
// # The manual's blocks
//
// Each page's fenced blocks are taken in order, in a scratch folder that testdata/inputs.sh
// fills. Blocks of sh and python are run. One of go is run if it is a program, and otherwise
// type-checked. Others are left alone. Comments before a fence, which readers do not see, say more:
//
//	<!-- not run: REASON -->
//	<!-- file: NAME -->     saves the block as a file, and does not run it
//	<!-- setup: SHELL -->   runs first, with the checkout in $REPO
//	<!-- given: GO -->      declares what a piece of Go needs, besides ctx, rt and x
package promises
