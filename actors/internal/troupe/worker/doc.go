// Package worker is the actor that holds tiles and runs tasks, for any number of drivers.
//
// It owns one memory pool, one scheduler and one snapshot writer, and a session for each
// driver that has admitted it. A session has the links, the kept arrays and the jobs,
// which are package dataflow's. The worker routes envelopes to them, answers pings,
// and ends each step by starting operations and sending what has been said.
//
// A session that hears nothing from its driver frees all that it holds. After a panic
// of its own the worker trusts none of its state, and starts again as a new incarnation.
// It decides nothing about a job: which tasks are its own, and when to try again, is the driver's affair.
package worker
