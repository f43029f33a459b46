package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/actors"
)

// A [Failure] wraps one of these, or else the error that the job returned.
var (
	ErrBits   = errors.New("an output differs from that of the run without faults")
	ErrHang   = errors.New("the job does not end")
	ErrBudget = errors.New("a worker exceeds its budget")
	ErrLeak   = errors.New("something has leaked")
	ErrLost   = errors.New("a worker has given up a tile that its disk never took")
)

// A Job is the code under test. It is called many times, each time with a new
// runtime, which it need not close. It should return the errors of its calls.
type Job func(ctx context.Context, rt *actors.Runtime) error

// Config describes a simulation.
type Config struct {
	// Runtime describes the simulated runtime. By default it has 3 workers, each with
	// 2 threads and 1 GiB. Its checkpoint is kept in memory, and never in the directory.
	Runtime actors.Config
	// Seed is the first seed, and Seeds how many to run. The default is one.
	Seed  uint64
	Seeds int
	// Faults are the kinds that a seed may choose from.
	Faults []Kind
	// Trace, if set, receives the events of the last run or of the failure, as JSON for Perfetto.
	Trace io.Writer
}

// A Report sums up a simulation that passed.
type Report struct {
	// TraceHash stands for every event of every seed.
	TraceHash string
	// Faults counts those that struck.
	Faults map[Kind]int

	// The rest describe the last seed. Elapsed is virtual time, and Stats counts from the last [Kill].
	Elapsed time.Duration
	Stats   actors.Stats
	Driver  Traffic
	Workers []Traffic
}

// Traffic counts what a machine has sent and received, heartbeats included.
type Traffic struct{ Envelopes, Bytes int64 }

// A Failure is a seed that broke a promise.
type Failure struct {
	Seed uint64
	// Faults describes the fewest of the seed's faults that were found to break it too.
	Faults []string
	Err    error
}

func (f *Failure) Error() string {
	return fmt.Sprintf("seed %d, with %s: %v", f.Seed, cmp.Or(strings.Join(f.Faults, "; "), "no fault"), f.Err)
}

func (f *Failure) Unwrap() error { return f.Err }

// Run simulates a job. If the job fails on one worker without faults, Run returns that
// error. If it fails under a seed, Run shrinks the seed's faults and returns a [*Failure].
// Unless a seed fails, the job's last call is the whole run of the last seed.
func Run(ctx context.Context, config Config, job Job) (*Report, error) {
	if ctx == nil || job == nil {
		return nil, errors.New("a simulation needs a context and a job")
	}
	if err := checkKinds(config.Faults); err != nil {
		return nil, err
	}
	if config.Seeds < 0 {
		return nil, fmt.Errorf("seeds is %d; give a number from 1 up", config.Seeds)
	}
	config.Runtime.Workers = cmp.Or(config.Runtime.Workers, defaultWorkers)
	s := &simulation{config: config, job: job}
	if err := s.runReference(ctx); err != nil {
		return nil, err
	}
	report, hash := &Report{Faults: map[Kind]int{}}, xxh3.New()
	for i := range max(config.Seeds, 1) {
		plan := newScenario(config.Seed+uint64(i), config.Faults, config.Runtime.Workers, s.reference.steps, s.reference.elapsed)
		t, err := s.try(ctx, config.Runtime, plan, nil)
		if err != nil {
			return nil, s.explain(ctx, t, err)
		}
		fmt.Fprint(hash, t.trace.hash.Sum64())
		for _, f := range t.struck {
			report.Faults[f.kind]++
		}
		report.Elapsed, report.Stats, report.Driver, report.Workers = t.elapsed, t.stats, t.driverTraffic, t.workerTraffic
		s.last = plan
	}
	report.TraceHash = fmt.Sprintf("%016x", hash.Sum64())
	return report, s.writeTrace(ctx, s.last)
}

// A simulation is a job, and its run without faults.
type simulation struct {
	config    Config
	job       Job
	reference *trial
	last      scenario
}

// unobserved is the runtime for runs that only the simulator cares about.
func (s *simulation) unobserved() actors.Config {
	config := s.config.Runtime
	config.Observe, config.OnTask, config.Logger = nil, nil, zerolog.Nop()
	return config
}

func (s *simulation) runReference(ctx context.Context) error {
	config := s.unobserved()
	config.Workers, config.Threads, config.Checkpoint = min(config.Workers, 1), 1, ""
	s.reference = newTrial(config, scenario{pace: 1}, nil)
	return s.reference.run(ctx, config, s.job)
}

func (s *simulation) try(ctx context.Context, config actors.Config, plan scenario, traceTo io.Writer) (*trial, error) {
	t := newTrial(config, plan, traceTo)
	return t, t.judge(ctx, config, s.job, s.reference)
}

// writeTrace replays a scenario, if a trace is wanted.
func (s *simulation) writeTrace(ctx context.Context, plan scenario) error {
	if s.config.Trace == nil {
		return nil
	}
	t, _ := s.try(ctx, s.unobserved(), plan, s.config.Trace) // its outcome is known
	return t.trace.close()
}

// explain drops faults one at a time, for as long as the trial still fails.
func (s *simulation) explain(ctx context.Context, failed *trial, err error) error {
	if failed.steps == 0 || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	plan := failed.scenario
	for i := len(plan.faults) - 1; i >= 0; i-- {
		fewer := plan
		fewer.faults = slices.Delete(slices.Clone(plan.faults), i, i+1)
		if _, still := s.try(ctx, s.unobserved(), fewer, nil); still != nil && ctx.Err() == nil {
			plan, err, i = fewer, still, len(fewer.faults)
		}
	}
	failure := &Failure{Seed: plan.seed, Err: err}
	for _, f := range plan.faults {
		failure.Faults = append(failure.Faults, f.String())
	}
	if err := s.writeTrace(ctx, plan); err != nil {
		return errors.Join(failure, err)
	}
	return failure
}
