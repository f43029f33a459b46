//go:build !noasm

package variates

import "github.com/troupe-array/troupe/tiles/internal/isa"

func (t *twister) twist() {
	if isa.Current() >= isa.AVX2 {
		avx2Twist(t)
	} else {
		t.portableTwist()
	}
}

//go:noescape
func avx2Twist(args *twister)
