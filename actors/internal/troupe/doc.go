// Package troupe has what the actors that run a program share: a machine's actor
// [System], the tick, and the errors that cross a network. The actors themselves,
// and the parts that they are made of, are in the packages under it.
//
//	Package     Owns                                              Imports
//	driver      the driver and job actors                         membership, link, dag, regions
//	membership  which workers answer a driver, and their speeds   link
//	worker      the worker actor, and a session for each driver   dataflow, and all that it imports
//	dataflow    the node, boundary and tile actors of one job     snapshot, scheduler, memory, link, dag, regions
//	snapshot    what goes into the checkpoint, and when           scheduler, memory
//	scheduler   which operation gets threads and memory next      memory
//	memory      the buffers within the budget, and spilling
//	link        ordered delivery and flow control
//	dag         a program's nodes and tasks, immutable            regions
//	regions     parts of files, as tasks and messages have them
//
// The linter allows no other import among them. So a driver and a worker share
// nothing but envelopes, even in one process.
//
// # Guarantees
//
// Every fault has one cure: the job begins a new attempt among the members that
// are left. Workers then forget who waits for what, and keep their finished
// tiles. Whatever is wanted and missing is restored or computed again.
//
// All these packages reach the world through [env.Env] alone, and never depend on
// the order of a map, so that a seed decides a simulated run. Package envrules tests that.
//
// # Limits
//
// The actors of one machine take turns, so nothing here has a lock. Unless its comment
// says otherwise, call a method only on the machine that its value belongs to.
//
// # Words
//
//   - A machine is one [env.Env], with one driver or one worker on it.
//   - A turn is one actor's handling of one message. A step is the turns that a
//     machine takes until none is waiting. Tasks start, and envelopes leave, at its end.
//   - Work runs beside the actors, on another thread. It is brief if it is over
//     before a thread could be woken for it.
//   - A member is a worker that a driver has admitted. A session is the worker's side of that.
//   - An incarnation is one life of a driver or a worker, named by a random number.
//   - A job is one evaluation of a program, and an attempt is one try at it, among fixed members.
//   - A task computes one tile of each of a node's outputs. A slot is a run of every
//     node's tasks that one member owns.
//   - A result is gathered to the driver, or kept on the workers under a handle, or both.
//   - An envelope is the one message between machines. It carries tiles, and notes about jobs.
package troupe
