// Package sim runs troupe's actors and kernels under a seeded scheduler, a virtual
// clock and a network and disks that fail.
//
// [Run] first runs a job on one worker without faults. It then runs it once for each
// seed, and checks that
//
//   - every array that is gathered or saved has the same bits as in the first run,
//   - the job ends once the faults stop,
//   - no worker exceeds its budget, and
//   - no actor, tile or credit is left over.
//
// A seed decides the faults and the order of all events, so a failure repeats. That holds
// for jobs that depend on no clock and start no goroutine; [actors.Runtime.Submit] gives
// them concurrency. Faults spare one worker, and spare the driver but for [Kill].
// Files are read and written for real.
package sim
