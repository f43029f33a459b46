// Package bridge serves the tables of package numpy to the Python package, which runs troupe as a child process.
//
// # Frames
//
// A frame is a length of four bytes, little-endian, that much JSON, and then the elements of the arrays that the JSON
// lists as sent. Python sends a request, and gets any number of frames of progress or of regions, and then a reply. It
// cancels a request by closing the connection, which is safe at any byte, and opens another for the next.
//
// Where there is shared memory, large arrays' elements go through a ring of slots in it, which is quicker than the
// socket. The sender writes a zero byte for each slot that it has filled, and the receiver for each that it has emptied.
// Python starts each array at the first slot, and the engine goes on from its last.
//
// Both sides come in one wheel, so the protocol has no version.
//
// # Arrays
//
// A client holds buffers by handle, and keeps its own views of them: an operand is a buffer and a layout. A buffer's
// elements are in the engine or in Python, never in both, so nothing has to be kept coherent. Operands that Python
// has are sent with the call, and a result that is too small to be worth a handle comes back with the reply.
//
// # Foreseen calls
//
// Python does not wait for a call whose result it knows from an earlier one: a new lazy buffer of some dtype and shape. It
// names that itself, counting down from -1, and gets no reply. Such a call starts no job, so there is nothing to
// cancel. On a new connection Python repeats those since the last reply, and the handle tells whether one has been done.
package bridge

//go:generate go test -run TestTables -update
