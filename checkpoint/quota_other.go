//go:build !linux

package checkpoint

func exceedsQuota(string, int64) bool { return false }
