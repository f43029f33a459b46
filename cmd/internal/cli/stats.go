package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/sim"
	"github.com/troupe-array/troupe/tiles/format"
)

// statsFile is where --stats writes, if anywhere.
type statsFile struct {
	path    string
	started time.Time
	figures
}

// figures is the file's contents. A command sets those that only it knows.
type figures struct {
	Seconds float64 `json:"seconds"`
	actors.Stats
	Fallbacks map[string]int   `json:"fallbacks,omitzero"`
	TraceHash string           `json:"trace_hash,omitempty"`
	Faults    map[sim.Kind]int `json:"faults,omitzero"`
}

// begin starts the clock, and refuses a file that could not be written once the work is done.
func (s *statsFile) begin() error {
	s.started = time.Now()
	if s.path == "" {
		return nil
	}
	return checkWritable("--stats", s.path)
}

func checkWritable(flag, path string) error {
	if filepath.Ext(path) == ".py" {
		return usagef("%s takes the name of a file to write, and would overwrite the script %s", flag, path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s %s is a directory; give a file's name", flag, path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s cannot be written: %w", flag, err)
	}
	return nil
}

func (s *statsFile) write(stats actors.Stats) error {
	if s.path == "" {
		return nil
	}
	s.Seconds, s.Stats = time.Since(s.started).Seconds(), stats
	text, err := json.MarshalIndent(s.figures, "", "  ")
	if err == nil {
		err = format.WriteFile(s.path, append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("--stats cannot be written: %w", err)
	}
	return nil
}
