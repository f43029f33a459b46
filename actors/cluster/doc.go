// Package cluster runs jobs on workers in other processes, with the bits of an embedded run.
//
// [StartWorker] serves any number of drivers. [Start] returns an ordinary runtime whose
// jobs run on such workers. The actors and their protocol are those that package sim
// tests. This package is the network between them, on Proto.Actor's remote package, and
// their way to files. etcd, if there is one, only says where to look for workers.
//
// Every process listens, the driver too, and must be able to reach every other. Beyond
// loopback that takes mutual TLS: see [WriteCertificates]. Whoever holds a certificate
// may run jobs, and read the workers' data roots and stores.
//
// Drivers and workers must have registered the same functions before they start. Two
// things are process-wide: Proto.Actor silences gRPC's logger, and [Start] lowers the
// instruction set to the best that the workers share.
package cluster
