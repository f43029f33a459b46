package cli

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe-array/troupe/actors"
)

func TestProgressNeverMixesWithOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file, err := os.Create(filepath.Join(t.TempDir(), "terminal"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		out := &sharedStream{file, &progressLine{terminal: file}}
		stop := showProgress(out, func() actors.Progress { return actors.Progress{Done: 5, Total: 10} })
		for _, text := range []string{"half ", "a line\n"} {
			time.Sleep(1200 * time.Millisecond)
			if _, err := out.Write([]byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		stop()
		const want = "\r[===============               ]  50% of 10 tasks\r" +
			"\r                                                 \rhalf a line\n"
		if got, _ := os.ReadFile(file.Name()); string(got) != want {
			t.Errorf("the terminal got %q, want %q", got, want)
		}
	})
}
