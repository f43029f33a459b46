package cli

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestInterrupt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	for name, endless := range map[string]string{
		"in the script": "while True: pass",
		"in a job":      "print(np.sin(np.arange(10**13)).sum())",
	} {
		t.Run(name, func(t *testing.T) {
			page := filepath.Join(t.TempDir(), "run.html")
			cmd := exec.CommandContext(t.Context(), "troupe", "run", "--checkpoint", t.TempDir(), "--report", page, "-")
			cmd.Stdin = strings.NewReader("import numpy as np\nprint('started', flush=True)\n" + endless)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			stdout, err := cmd.StdoutPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err == nil {
				_, err = bufio.NewReader(stdout).ReadString('\n')
			}
			if err == nil {
				err = cmd.Process.Signal(os.Interrupt)
			}
			if err != nil {
				t.Fatal(err)
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != statusInterrupted || stderr.String() != "troupe: interrupted\n" {
				t.Errorf("ended with %v and %q, want status %d", err, &stderr, statusInterrupted)
			}
			if html, err := os.ReadFile(page); !strings.Contains(string(html), ">interrupted<") {
				t.Errorf("the report does not tell of the interrupt (%v)", err)
			}
		})
	}
}

// The record is what NumPy prints: python examples/kmeans.py digits.csv.
func TestKMeansOnDigits(t *testing.T) {
	const digits = "../../../../shared/data/csv/digits.csv"
	if _, err := os.Stat(digits); err != nil && os.Getenv("CI") == "" {
		t.Skip("the digits are not here:", err)
	}
	want, err := os.ReadFile("testdata/kmeans-digits.out")
	if err != nil {
		t.Fatal(err)
	}
	tilings := [][]string{nil, {"--tile", "8KiB"}}
	if testing.Short() {
		tilings = tilings[:1]
	}
	for _, flags := range tilings {
		var got strings.Builder
		args := append(append([]string{"run"}, flags...), "../../../examples/kmeans.py", digits)
		if status := execute(t.Context(), args, &got, &got); status != 0 || got.String() != string(want) {
			t.Errorf("%v: status %d, output:\n%s", flags, status, &got)
		}
	}
}
