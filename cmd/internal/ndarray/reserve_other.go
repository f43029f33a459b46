//go:build !linux

package ndarray

var reserve = fillWithZeros
