package runs_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/tiles/format"
)

func inEachPlace(t *testing.T, model string, test func(t *testing.T, place string, s *site)) {
	for _, place := range places {
		t.Run(place, func(t *testing.T) { test(t, place, newSite(t, place, model)) })
	}
}

func TestEveryPlaceGivesOneMask(t *testing.T) {
	const anatomy = "../../../../shared/data/nifti/mni/someones_anatomy.nii.gz"
	// SciPy's count: the largest part, by ndimage.label, of the voxels whose mean with their neighbours is 60 or more.
	const brightVoxels = 65750
	scan, err := format.Open(anatomy, format.Options{})
	needs(t, err == nil, anatomy)
	defer scan.Close()
	var first []byte
	inEachPlace(t, "bright-tissue", func(t *testing.T, _ string, s *site) {
		for name, window := range map[string][]int{"whole.nii.gz": nil, "windows.nrrd": {40, 67, 30}} {
			options, path := actors.DispatchOptions{Window: window, Halo: []int{1}[:min(len(window), 1)]}, filepath.Join(s.dir, name)
			if err := s.run(t.Context(), options, "scan="+anatomy, "mask="+path, "mode=SLOW"); err != nil {
				t.Fatal(err)
			}
			mask := must(format.Open(path, format.Options{}))
			voxels := must(mask.ReadAll()).Bytes()
			if check(mask.Close()); first == nil {
				first = voxels
			}
			if count := bytes.Count(voxels, []byte{1}); !bytes.Equal(voxels, first) || count != brightVoxels {
				t.Errorf("%s differs from the first mask, or its %d voxels are not %d", name, count, brightVoxels)
			}
			if mask.Geometry().Affine() != scan.Geometry().Affine() {
				t.Errorf("%s has %v, and the scan %v", name, mask.Geometry(), scan.Geometry())
			}
			s.wantNothingLeft(name)
		}
	})
}

func TestABrokenStepLeavesNothing(t *testing.T) {
	planted := errors.New("a planted failure")
	inEachPlace(t, "bright-tissue", func(t *testing.T, _ string, s *site) {
		files := s.files()
		for step := dispatch.ValidateConfig; step <= dispatch.Cleanup; step++ {
			if testing.Short() && step != dispatch.RunCommand {
				continue
			}
			for _, how := range []string{"a failure", "a cancellation"} {
				ctx, cancel := context.WithCancelCause(t.Context())
				err := s.run(ctx, actors.DispatchOptions{Overrides: actors.Hooks{step: func(_ context.Context, _ *actors.Run, next func() error) error {
					if how == "a failure" {
						return errors.Join(next(), planted)
					}
					cancel(planted)
					return next()
				}}}, files...)
				cancel(nil)
				if failure, ok := errors.AsType[*actors.RunError](err); !ok || failure.Step != step || !errors.Is(err, planted) {
					t.Errorf("%s at %v has ended with %v", how, step, err)
				}
				s.wantUntouched(fmt.Sprintf("%s at %v", how, step))
			}
		}
	})
}

func TestAFailureCarriesStandardError(t *testing.T) {
	inEachPlace(t, "unruly", func(t *testing.T, _ string, s *site) {
		err := s.run(t.Context(), actors.DispatchOptions{}, s.files("mode=fail")...)
		failure, ok := errors.AsType[*actors.RunError](err)
		if !ok || failure.Stderr != "Traceback:\nout of luck\n" || !strings.HasSuffix(err.Error(), "exit status 3; it last printed: out of luck") {
			t.Errorf("got %v, as %#v", err, failure)
		}
		s.wantUntouched("the model's failure")
	})
}

func isRunning(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

func TestCancellingEndsTheModelAndItsChildren(t *testing.T) {
	inEachPlace(t, "unruly", func(t *testing.T, place string, s *site) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var parent, child int
		err := s.run(ctx, actors.DispatchOptions{Progress: func(r dispatch.Report) {
			if _, err := fmt.Sscanf(r.Text, "pids %d %d", &parent, &child); err == nil {
				cancel()
			}
		}}, s.files("mode=hang")...)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		// A container has pids of its own, which end with it.
		if place != "docker" && !eventually(func() bool { return !isRunning(parent) && !isRunning(child) }) {
			t.Errorf("process %d or %d is left", parent, child)
		}
		s.wantUntouched("the cancellation")
	})
}

func TestArgumentsMeetNoShell(t *testing.T) {
	const mode = `mode $(echo x) "a b"; * '`
	inEachPlace(t, "unruly", func(t *testing.T, _ string, s *site) {
		var printed []string
		err := s.run(t.Context(), actors.DispatchOptions{Progress: func(r dispatch.Report) {
			if r.Printed {
				printed = append(printed, r.Text)
			}
		}}, s.files(strings.Replace(mode, " ", "=", 1))...)
		if err == nil || !strings.Contains(err.Error(), "the model has not written its output") {
			t.Errorf("got %v", err)
		}
		if !slices.Contains(printed, mode) {
			t.Errorf("the model has printed %q", printed)
		}
	})
}

func TestAnOutputMayBeALink(t *testing.T) {
	inEachPlace(t, "unruly", func(t *testing.T, _ string, s *site) {
		if err := s.run(t.Context(), actors.DispatchOptions{}, s.files("mode=link")...); err != nil {
			t.Fatal(err)
		}
		s.wantNothingLeft("the run")
		if info := must(os.Lstat(filepath.Join(s.dir, "mask.nii.gz"))); !info.Mode().IsRegular() || info.Size() == int64(len(olderMask)) {
			t.Errorf("the mask is %v", fs.FormatFileInfo(info))
		}
	})
}
