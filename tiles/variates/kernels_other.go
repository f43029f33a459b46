//go:build !amd64 || noasm

package variates

func (t *twister) twist() { t.portableTwist() }
