package cluster

import (
	"bufio"
	"context"
	"crypto/x509/pkix"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/troupe-array/troupe/actors/access"
)

// stepGrace is how long workers have to end once their driver has done with them.
const stepGrace = 10 * time.Second

// A SlurmStep is a worker on each node of the Slurm allocation that this process is in. The workers are
// sent throw-away certificates on their standard input, and end when that does, so they never outlive the driver.
//
// Seam: for the troupe command.
type SlurmStep struct {
	// Workers and TLS are for [Config].
	Workers []string
	TLS     string

	srun  *exec.Cmd
	leash io.WriteCloser
	// ended is closed once srun has closed its output.
	ended chan struct{}
}

// StartSlurmStep runs a command on each node, which must call [ServeSlurmStep]. It waits until all listen.
//
// Seam: for the troupe command.
func StartSlurmStep(ctx context.Context, command []string, log zerolog.Logger) (*SlurmStep, error) {
	nodes, err := strconv.Atoi(os.Getenv("SLURM_JOB_NUM_NODES"))
	if err != nil || nodes < 1 {
		return nil, errors.New("--cluster slurm needs an allocation; run the command in sbatch or salloc")
	}
	step, count := &SlurmStep{ended: make(chan struct{})}, strconv.Itoa(nodes)
	// Each worker has all of its node's share, beside the driver, and the others go on if it dies.
	step.srun = exec.Command("srun", append([]string{
		"--job-name=troupe", "--nodes=" + count, "--ntasks=" + count, "--ntasks-per-node=1", "--input=all",
		"--overlap", "--whole", "--cpu-bind=none", "--mpi=none", "--no-kill", "--kill-on-bad-exit=0", "--wait=0",
	}, command...)...)
	if err := step.start(ctx, nodes, log); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start workers with srun: %w", err), step.Close())
	}
	return step, nil
}

func (s *SlurmStep) start(ctx context.Context, nodes int, log zerolog.Logger) error {
	authority, err := newAuthority()
	if err != nil {
		return err
	}
	files, err := authority.issue(pkix.Name{CommonName: access.OwnUser()})
	if err != nil {
		return err
	}
	if s.TLS, err = files.writeTemporary(); err != nil {
		return err
	}
	output, err := s.srun.StderrPipe()
	if err != nil {
		return err
	}
	if s.leash, err = s.srun.StdinPipe(); err != nil {
		return err
	}
	if err := s.srun.Start(); err != nil {
		return err
	}
	_ = json.NewEncoder(s.leash).Encode(files) // if srun has ended, its output says why
	listening := make(chan string, nodes)
	go s.relay(output, listening, log)
	for len(s.Workers) < nodes {
		select {
		case address := <-listening:
			s.Workers = append(s.Workers, address)
		case <-s.ended:
			return errors.New("it has ended before they were all listening")
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// relay reads the workers' logs. What is not JSON is srun's, or a worker's last word.
func (s *SlurmStep) relay(output io.Reader, listening chan<- string, log zerolog.Logger) {
	defer close(s.ended)
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		var event struct{ Level, Message, Address string }
		switch line = strings.TrimSpace(line); {
		case json.Unmarshal([]byte(line), &event) != nil || event.Level == zerolog.LevelErrorValue:
			log.Warn().Msg(line)
		case event.Message == "listening" && len(listening) < cap(listening):
			listening <- event.Address
		default:
			log.Debug().Msg(line)
		}
	}
}

// Close ends the workers.
func (s *SlurmStep) Close() error {
	if s.srun.Process != nil {
		_ = s.leash.Close() // srun may have ended
		select {
		case <-s.ended:
		case <-time.After(stepGrace):
			_ = s.srun.Process.Kill() // Slurm then ends the step
		}
		_ = s.srun.Wait() // a worker's failure has been logged
	}
	return os.RemoveAll(s.TLS)
}

// ServeSlurmStep is one worker of a [SlurmStep]. It returns when its input or ctx ends.
//
// Seam: for the troupe command.
func ServeSlurmStep(ctx context.Context, config WorkerConfig, input io.Reader) error {
	host, err := hostTowards(net.JoinHostPort(os.Getenv("SLURM_LAUNCH_NODE_IPADDR"), "1"))
	if err != nil {
		return fmt.Errorf("cannot find the way to the driver: %w", err)
	}
	var sent secrets
	if err := json.NewDecoder(input).Decode(&sent); err != nil {
		return fmt.Errorf("the driver has sent no certificates: %w", err)
	}
	files := secrets{authorityFile: sent[authorityFile], certificateFile: sent[certificateFile], keyFile: sent[keyFile]}
	if config.TLS, err = files.writeTemporary(); err != nil {
		return err
	}
	config.Listen, config.DataRoot = net.JoinHostPort(host, "0"), string(filepath.Separator) // only its own user can connect
	config.DataURLs = []string{"s3://", "gs://", "https://", "http://"}
	w, err := StartWorker(config)
	if err := errors.Join(err, os.RemoveAll(config.TLS)); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, input)
		cancel()
	}()
	<-ctx.Done()
	return w.Close()
}

func (s secrets) writeTemporary() (dir string, err error) {
	if dir, err = os.MkdirTemp("", "troupe-tls-"); err == nil {
		err = s.in(dir).write()
	}
	return dir, err
}
