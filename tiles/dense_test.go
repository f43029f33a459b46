package tiles_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/tiles"
)

func TestMistakesPanicWithTheirCause(t *testing.T) {
	for _, tc := range []struct {
		name, want string
		call       func()
	}{
		{"two negative lengths", "negative", func() { tiles.NewDense(tiles.Int8, -2, -3) }},
		{"size that wraps to zero", "too large", func() { tiles.WrapBytes(tiles.Float64, nil, math.MaxInt/2+1) }},
		{"read of the zero Dense", "dtype", func() { new(tiles.Dense).Float64(0) }},
		{"write of the zero Dense", "dtype", func() { new(tiles.Dense).SetFloat64(0, 1) }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, tc.want) {
					t.Errorf("panic = %s, want one that says %q", got, tc.want)
				}
			}()
			tc.call()
		})
	}
}
