// Package asmgen holds the programs that write the kernels' assembly, for x86-64 and arm64.
//
// It is a module of its own, so that users of troupe do not depend on avo. Each
// folder is the generator for the kernel package of the same name, which runs it:
//
//	//go:generate go run -C ../asmgen ./NAME
//
// All are written with package simd. "go generate ./tiles/..." rewrites all of the output, which is committed.
package asmgen
