// Package memory keeps a worker's tiles within its budget.
//
// A [Pool] is a buffer pool. A reference keeps a [Buffer]'s contents, and a pin keeps them
// in memory. To make room it first drops what is cheap to compute again, and then spills
// the least recently used buffers to the scratch store, by their [Rank]. A buffer leaves
// memory only once its write has succeeded, and one that cannot be read back is marked as lost.
//
// The pool does not wait: its caller checks that there is room before it allocates or
// loads. It knows nothing of tiles, jobs or who should go first.
package memory
