// Package regions has the forms that a rectangle of a file takes between a task and
// the file: fetched ahead from a store, sent over a link, or recorded as a digest.
//
// The decoders check what came from a network or a disk, and allocate no more than
// [MaxBytes] for a region. The package has no state, so work may call all of it.
package regions
