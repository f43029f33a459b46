//go:build !linux

package shared

import "os"

// Other systems cannot give back the pages of such a file, so the budget would not hold.
func mapFile(*os.File, int64, int) []byte { return nil }

func unmap([]byte) {}

// Discard gives whole pages back to the system.
func Discard([]byte) {}
