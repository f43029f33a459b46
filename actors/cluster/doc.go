// Package cluster runs jobs on workers in other processes, with the bits of an embedded run.
//
// [StartWorker] serves any number of drivers. [Start] returns an ordinary runtime whose
// jobs run on such workers. The actors and their protocol are those that package sim
// tests. This package is the network between them, which is plain gRPC, and their way
// to files. etcd, if there is one, only says where to look for workers.
//
// Every process listens, the driver too, and must be able to reach every other. Beyond
// loopback that takes mutual TLS: see [WriteCertificates]. Whoever holds a certificate
// may run jobs, and read the workers' data roots and stores.
//
// A job runs on the workers that had registered its functions before they started.
// Nothing here changes the rest of the process, unless OwnsProcess is set.
package cluster
