// Package driver has the actors that see jobs through: the driver, and a job actor for each evaluation.
//
// The driver owns the list of members and the table of jobs, takes gathered tiles, and serves
// files to workers that cannot open them. A job actor gives the members their slots, begins
// an attempt, and begins another whenever a member is lost, fails or falls behind. The driver also
// supervises any [Child] of another package, such as a dispatch run.
//
// Every job that is not cancelled gets an [Outcome], even if an actor keeps panicking. Neither actor
// hears of single tasks, so their work grows with the members and not with the program.
// A driver does not outlive its process: only a checkpoint does.
package driver
