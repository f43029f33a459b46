package backend

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// Identify is the [actors.Run.Identity] that a model would have on a backend now, or empty if that is not known.
//
// Seam: for the server, which tells its clients.
func Identify(ctx context.Context, backend actors.Backend, spec *dispatch.Spec) string {
	switch b := backend.(type) {
	case Process:
		if program, err := exec.LookPath(b.Program); err == nil {
			return hashOf(program)
		}
	case Docker:
		engine, err := newEngine(b.Host)
		if err != nil {
			return ""
		}
		defer engine.Close()
		if image, err := engine.ImageInspect(ctx, spec.Image); err == nil {
			return "image " + image.ID
		}
	}
	return ""
}

// hashOf is empty for a file that cannot be read.
func hashOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("file %x", hash.Sum(nil))
}

// identifyArguments adds to a program's identity the files, such as weights, that its parameters name.
func identifyArguments(run *actors.Run) {
	for _, word := range run.Flags {
		if flag, value, joined := strings.Cut(word, "="); joined && strings.HasPrefix(flag, "-") {
			word = value
		}
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && run.Identity != "" {
			run.Identity += " " + hashOf(word)
		}
	}
}

// identify asks what the server would run. One that does not say may change unseen, so its outputs are never reused.
func (r *remoteRun) identify(ctx context.Context, run *actors.Run) (identity string, _ error) {
	var model struct{ Identity string }
	err := r.ask(ctx, get("models", run.Spec.ID, "identity"), &model)
	if err != nil || model.Identity == "" {
		return "", err
	}
	return "server " + model.Identity, nil
}

// checkIdentity keeps one model's outputs from being stored, or stitched, as another's.
func (r *remoteRun) checkIdentity(ctx context.Context, run *actors.Run) error {
	if r.identity == "" {
		return nil
	}
	now, err := r.identify(ctx, run)
	if err == nil && now != r.identity {
		err = errors.New("the server's model has changed during the run; run it again")
	}
	return err
}
