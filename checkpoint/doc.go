// Package checkpoint keeps tiles on disk, in a Badger database.
//
// A tile's [Key] is the fingerprint of the computation that made it and its
// number in that computation's grid. Keys name no worker, so a job can resume
// with any number of them.
//
// [Store.Get] returns the bytes that were put under that key or an error, never
// other bytes. A tile survives the death of the process once [Store.Put] has
// returned, and a power failure once [Store.Sync] has. Whenever the process is
// killed, the store opens again. Memory use depends neither on the store's size
// nor on a tile's.
//
// A directory serves one process at a time, and only its owner can read it. Badger writes through
// memory maps, so the store checks for free space before every write and keeps a margin; a
// quota that the system will not reveal, or another program that takes the whole margin
// during one write, can still end the process with SIGBUS.
//
// Seam: for package actors and the troupe command.
package checkpoint
