//go:build !amd64 || noasm

package fourier

import "github.com/troupe-array/troupe/tiles/internal/isa"

func assembled(isa.Level, string) kernel { return nil }
