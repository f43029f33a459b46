package backend

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// lingerLimit is how long a model's children may hold its output open after it has ended.
const lingerLimit = time.Second

// Process runs a program of this machine in place of the image's entry point. The program has the
// caller's rights, environment and working directory, and a temporary folder takes the place
// of the specification's data path. On Unix, whatever it has started ends with it.
type Process struct {
	// Program is a path, or a name to look for in PATH.
	Program string
}

// Hooks implements [actors.Backend].
func (p Process) Hooks() actors.Hooks {
	var program string
	return actors.Hooks{
		dispatch.ValidateConfig: func(_ context.Context, run *actors.Run, _ func() error) (err error) {
			if program, err = exec.LookPath(p.Program); err != nil {
				return fmt.Errorf("cannot run the program: %w; give the path of one executable file, without arguments", err)
			}
			run.Identity = hashOf(program)
			return nil
		},
		dispatch.MakeFileMap: func(_ context.Context, run *actors.Run, _ func() error) error {
			run.FileMap = run.Plan.FileMap(run.Dir)
			return nil
		},
		dispatch.MakeCommand: func(_ context.Context, run *actors.Run, _ func() error) error {
			run.Command = slices.Concat([]string{program}, run.Flags)
			identifyArguments(run)
			return nil
		},
		dispatch.RunCommand: runProcess,
	}
}

func runProcess(ctx context.Context, run *actors.Run, _ func() error) error {
	// On Linux the child dies with the thread that starts it, so no other goroutine may end that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(ctx, run.Command[0], run.Command[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = run.Stdout, run.Stderr, lingerLimit, ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start the model: %w", err)
	}
	err := cmd.Wait()
	_ = killGroup(cmd.Process) // most often nothing is left
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("the model has failed with %w", err)
	}
	return nil
}
