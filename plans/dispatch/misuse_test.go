package dispatch_test

import (
	"testing"

	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/plans/expr"
)

func TestBadArgumentsAreErrors(t *testing.T) {
	wantError(t, new(dispatch.Config).Set(nil, "scan", "a.nii"), "needs a specification")
	_, err := dispatch.File{Name: "scan"}.Process(0, expr.Int(1), nil)
	wantError(t, err, "0 processing steps")
}
