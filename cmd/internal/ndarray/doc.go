// Package ndarray is NumPy's mutable array, for front ends. It imports no interpreter.
//
// # Views
//
// An [Array] is a shape, strides and an offset into a buffer, as in NumPy, and every view is just
// another such header. That holds whether or not the buffer has any memory.
//
// # Residency
//
// A buffer's elements are in one of four states:
//
//   - resident: in the caller's memory, where operations run at once on the kernels of tiles;
//   - pending: a formula of resident operands, which waits in case the next operation can fuse with it;
//   - spilled: resident in every way but that it must be read back first;
//   - lazy: an expression, for the engine to evaluate in jobs.
//
// Whether a buffer is lazy follows from the program and from [direct.Terms], never from timing or from free
// memory, so the bits do not either. A small result of resident operands is resident, and any other is lazy.
// A lazy buffer becomes resident when its values are needed, or when small operations keep using it.
// One that is larger than memory does so only if they keep writing to it, and then lies in a mapped file.
//
// # Two paths
//
// The commonest operations have methods that work for any shapes and allocate nothing. They decline what
// is large, lazy or wrong. The caller then builds the same operation from [Array.Expression], and gives it to
// [Space.FromExpr] or [Array.Store]. That evaluates a small graph at once, leaves a large one lazy, and is the
// only source of NumPy's errors. [Recipes] spare it from building the same small graph again.
//
// # Liveness
//
// Whoever gets an array from this package holds it, and may release it so that its memory is used again while
// it is still in the cache. That is optional: the garbage collector frees the rest.
//
// # Errors
//
// Methods fail by [Check], which [Recover] turns into an error.
package ndarray
