//go:build unix

package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// startWorker returns its address. At the test's end it must exit cleanly on SIGTERM.
func startWorker(t *testing.T, certificates string) string {
	t.Helper()
	cmd := exec.Command("troupe", "worker", "--listen", "127.0.0.1:0", "--threads", "1", "--tls", certificates)
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cmd.Process.Signal(syscall.SIGTERM); err != nil || cmd.Wait() != nil {
			t.Errorf("the worker has ended with %v (%v)", cmd.ProcessState, err)
		}
	})
	var listening struct{ Address string }
	if err := json.NewDecoder(log).Decode(&listening); err != nil {
		t.Fatal(err)
	}
	return listening.Address
}

func TestAScriptPrintsTheSameOnACluster(t *testing.T) {
	troupe := func(args ...string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "troupe", args...)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if err := cmd.Run(); err != nil {
			t.Fatalf("troupe %v: %v\n%s", args, err, &stderr)
		}
		return stdout.String()
	}
	certificates := t.TempDir()
	troupe("certs", certificates)
	workers := startWorker(t, certificates) + "," + startWorker(t, certificates)
	const script = "../../../examples/jacobi.py"
	got := troupe("run", "--cluster", workers, "--tls", certificates, "--tile", "1KiB", script, "16")
	if want := troupe("run", "--tile", "1KiB", script, "16"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if shown := troupe("status", "--cluster", workers, "--tls", certificates); len(regexp.MustCompile(`(?m)^127\S+ .* 0/1 `).FindAllString(shown, -1)) != 2 {
		t.Errorf("the status is\n%s", shown)
	}

	// This srun has one node, and runs what follows its flags there.
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "srun"), []byte("#!/bin/sh\nwhile [ \"${1#--}\" != \"$1\" ]; do shift; done\nexec \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("SLURM_JOB_NUM_NODES", "1")
	t.Setenv("SLURM_LAUNCH_NODE_IPADDR", "127.0.0.1")
	if inSlurm := troupe("run", "--cluster", "slurm", "--tile", "1KiB", script, "16"); inSlurm != got {
		t.Errorf("in an allocation it prints %q, want %q", inSlurm, got)
	}
}
