package plans

import "github.com/troupe-array/troupe/plans/internal/emit"

// KernelRevision is the same in builds whose kernels give the same bits.
//
// Seam: for package cluster.
const KernelRevision = emit.KernelRevision
