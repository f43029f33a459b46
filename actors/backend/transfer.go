package backend

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// reportEvery paces the reports of a transfer.
const reportEvery = 100 * time.Millisecond

// A meter reports how much of a file has been read.
type meter struct {
	reader      io.Reader
	run         *actors.Run
	done, total int64
	reported    time.Time
}

func newMeter(run *actors.Run, r io.Reader, total int64) *meter {
	return &meter{reader: r, run: run, total: total, reported: time.Now()}
}

func (m *meter) Read(data []byte) (int, error) {
	n, err := m.reader.Read(data)
	if m.done += int64(n); m.total > 0 && time.Since(m.reported) >= reportEvery {
		m.reported = time.Now()
		m.run.Report(float64(m.done)/float64(m.total), "")
	}
	return n, err
}

// eachInput passes send the contents of the inputs that the run has made ready.
func eachInput(run *actors.Run, send func(f dispatch.File, contents io.Reader, size int64) error) error {
	for _, f := range run.Plan.Inputs {
		file, err := os.Open(filepath.Join(run.Dir, f.Name+f.Extension))
		if err != nil {
			return err
		}
		info, err := file.Stat()
		if err == nil {
			err = send(f, newMeter(run, file, info.Size()), info.Size())
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return nil
}

// receive puts an output where the run expects it.
func receive(run *actors.Run, f dispatch.File, contents io.Reader, size int64) error {
	file, err := os.Create(filepath.Join(run.Dir, f.Name+f.Extension))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, newMeter(run, contents, size))
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}
