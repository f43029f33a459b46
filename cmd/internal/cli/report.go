package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/report"
	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/tiles/format"
)

// reportFile is the value of --report: where to write the page, if anywhere.
type reportFile struct {
	path string
	// command, if set, is the title in place of the binary's own command line.
	command  string
	recorder report.Recorder
	run      report.Run
	// stale means that the next plan begins another run, which replaces the recorded one.
	stale bool
}

func (r *reportFile) Type() string { return "FILE.html" }

func (r *reportFile) String() string { return r.path }

// Set insists on the extension, or "--report job.py data.npy" would overwrite the script.
func (r *reportFile) Set(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
		return errors.New("give a name that ends in .html")
	}
	r.path = path
	return nil
}

// begin has a runtime tell the recorder of its work.
func (r *reportFile) begin(config *actors.Config) error {
	if r.path == "" {
		return nil
	}
	observe := config.Observe
	config.OnTask = r.recorder.OnTask
	config.Observe = func(plan *plans.Plan) {
		if r.stale {
			r.recorder.Reset()
			r.stale = false
		}
		if r.recorder.Observe(plan); observe != nil {
			observe(plan)
		}
	}
	return checkWritable("--report", r.path)
}

// watch samples a runtime's traffic until stop is called.
func (r *reportFile) watch(rt *actors.Runtime) (stop func()) {
	if r.path == "" {
		return func() {}
	}
	return r.recorder.Watch(rt.Stats)
}

func (r *reportFile) quote(s *script) {
	if r.path != "" {
		r.run.Script, r.run.Sources = s.options.Name, s.sources()
	}
}

// write makes the page for work that has ended with outcome.
func (r *reportFile) write(cmd *cobra.Command, stats actors.Stats, outcome error) error {
	if r.path == "" {
		return nil
	}
	// The page may be passed round, and flags may hold a server's password.
	r.run.Command = cmp.Or(r.command, strings.Join(append([]string{cmd.CommandPath()}, cmd.Flags().Args()...), " "))
	r.run.Version, r.run.Stats = version(), stats
	if outcome != nil {
		r.run.Failure, r.run.Interrupted = outcome.Error(), cmd.Context().Err() != nil
	}
	page, err := r.recorder.Page(r.run)
	if err == nil {
		err = format.WriteFile(r.path, page)
	}
	if err != nil {
		return fmt.Errorf("--report cannot be written: %w", err)
	}
	return nil
}
