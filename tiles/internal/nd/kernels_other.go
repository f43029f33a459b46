//go:build !amd64 || noasm

package nd

func (*plane) transpose(int) bool { return false }

func vectorFill(*plane, int) bool { return false }
