package cli

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/cmd/internal/numpy"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

// A script is a job, ready to run on an engine.
type script struct {
	source  string
	options python.Options
	start   func(context.Context, string, python.Options) error
	// entropy seeds the random generators that the script does not.
	entropy uint64
}

func newScript(cmd *cobra.Command, name, source string) *script {
	return &script{
		source: source, start: python.Run, entropy: rand.Uint64(),
		options: python.Options{Name: name, Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()},
	}
}

// takesScript makes a command's arguments a script and its own, at which the flags end.
func takesScript(cmd *cobra.Command) *cobra.Command {
	cmd.Args = arguments("JOB.py", "ARG...")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// readScript reads the script of such a command. The name "-" is standard input.
func readScript(cmd *cobra.Command, args []string) (*script, error) {
	read, name := os.ReadFile, args[0]
	if name == "-" {
		read, name = func(string) ([]byte, error) { return io.ReadAll(cmd.InOrStdin()) }, "<stdin>"
	}
	source, err := read(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the script: %w", err)
	}
	s := newScript(cmd, name, string(source))
	s.options.Args, s.options.Folder = args[1:], filepath.Dir(name)
	if target, err := filepath.EvalSymlinks(name); err == nil { // as in Python, a link's modules are beside its target
		s.options.Folder = filepath.Dir(target)
	}
	return s, nil
}

// sources has the text of the script and of its project's modules, by name.
func (s *script) sources() map[string]string {
	ctx, options := s.attach(context.Background(), nil)
	return python.Sources(ctx, s.source, options)
}

func (s *script) run(ctx context.Context, engine numpy.Engine) error {
	ctx, options := s.attach(ctx, engine)
	return s.start(ctx, s.source, options)
}

func (s *script) attach(ctx context.Context, engine numpy.Engine) (context.Context, python.Options) {
	ctx, modules := numpy.Attach(ctx, engine, s.entropy)
	options := s.options
	options.Modules = slices.Concat(stdlib.Modules(), modules, options.Modules)
	return ctx, options
}
