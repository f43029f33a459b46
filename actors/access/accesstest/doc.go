// Package accesstest opens sockets as another user of the machine, for tests of who is admitted.
//
// Seam: for the tests of packages access, cluster and server.
package accesstest
