package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/messages"
)

// An Overview is what a cluster's workers say of themselves and their jobs.
//
// Seam: for the troupe command.
type Overview struct {
	Workers []WorkerOverview `json:"workers"`
	Jobs    []JobOverview    `json:"jobs"`
}

// A WorkerOverview has only an address, a state and a cause if the worker is unreachable.
//
// Seam: for the troupe command.
type WorkerOverview struct {
	Address string `json:"address"`
	// State is "ok", "draining", "unwell" or "unreachable", and Cause explains the last two.
	State           string  `json:"state"`
	Cause           string  `json:"cause,omitempty"`
	Release         string  `json:"release,omitempty"`
	Threads         int32   `json:"threads"`
	RunningTasks    int32   `json:"running_tasks"`
	QueuedTasks     int64   `json:"queued_tasks"`
	BusySeconds     float64 `json:"busy_seconds"`
	FailedJobs      int64   `json:"failed_jobs"`
	HeldBytes       int64   `json:"held_bytes"`
	Budget          int64   `json:"budget"`
	CheckpointBytes int64   `json:"checkpoint_bytes"`
	CheckpointLimit int64   `json:"checkpoint_limit"`
	SpillBytes      int64   `json:"spill_bytes"`
	SpillLimit      int64   `json:"spill_limit"`
}

// A JobOverview sums up all that one driver runs, over the workers.
//
// Seam: for the troupe command.
type JobOverview struct {
	ID     string `json:"id"`
	Owner  string `json:"owner"`
	Script string `json:"script"`
	Driver string `json:"driver"`
	// These count the tasks of the evaluations that are under way.
	TasksDone      int64   `json:"tasks_done"`
	TasksPlanned   int64   `json:"tasks_planned"`
	TilesComputed  int64   `json:"tiles_computed"`
	ElapsedSeconds float64 `json:"elapsed_seconds"`
	BusySeconds    float64 `json:"busy_seconds"`
	HeldBytes      int64   `json:"held_bytes"`
}

// Survey asks every worker. It fails if none answers.
//
// Seam: for the troupe command.
func Survey(ctx context.Context, config Config) (*Overview, error) {
	answers, err := callAll[messages.WorkerStatus](ctx, config, statusMethod, &messages.Nothing{})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(answers, func(a answer[messages.WorkerStatus]) bool { return a.err == nil }) {
		return nil, noAnswer(answers)
	}
	o := &Overview{Jobs: []JobOverview{}}
	for _, a := range answers {
		if a.err != nil {
			o.Workers = append(o.Workers, WorkerOverview{Address: a.address, State: "unreachable", Cause: plainCause(a.err).Error()})
			continue
		}
		o.Workers = append(o.Workers, overviewOf(a.address, a.reply))
		for _, d := range a.reply.Drivers {
			o.add(d)
		}
	}
	slices.SortStableFunc(o.Jobs, func(a, b JobOverview) int { return cmp.Compare(b.ElapsedSeconds, a.ElapsedSeconds) })
	return o, nil
}

func seconds(nanoseconds int64) float64 {
	return time.Duration(nanoseconds).Round(time.Millisecond).Seconds()
}

func overviewOf(address string, s *messages.WorkerStatus) WorkerOverview {
	state := "ok"
	if s.Draining {
		state = "draining"
	} else if s.Trouble != "" {
		state = "unwell"
	}
	return WorkerOverview{
		Address: address, State: state, Cause: s.Trouble, Release: s.Capabilities.GetRelease(),
		Threads: s.Capabilities.GetThreads(), RunningTasks: s.Running, QueuedTasks: s.Usage.GetQueuedTasks(),
		BusySeconds: seconds(s.Usage.GetBusyNanoseconds()), FailedJobs: s.FailedJobs,
		HeldBytes: s.Usage.GetHeldBytes(), Budget: s.Capabilities.GetMemory(),
		CheckpointBytes: s.Checkpoint.GetBytes(), CheckpointLimit: s.Checkpoint.GetLimit(),
		SpillBytes: s.Spill.GetBytes(), SpillLimit: s.Spill.GetLimit(),
	}
}

func (o *Overview) add(d *messages.DriverStatus) {
	at := slices.IndexFunc(o.Jobs, func(j JobOverview) bool { return j.ID == d.Id })
	if at < 0 {
		at, o.Jobs = len(o.Jobs), append(o.Jobs, JobOverview{
			ID: d.Id, Owner: d.Owner, Script: d.Script, Driver: d.Address, TasksDone: d.TasksDone, TasksPlanned: d.TasksPlanned,
		})
	}
	j := &o.Jobs[at]
	j.ElapsedSeconds = max(j.ElapsedSeconds, seconds(d.AgeNanoseconds))
	j.TilesComputed += d.Usage.GetTilesComputed()
	j.BusySeconds += seconds(d.Usage.GetBusyNanoseconds())
	j.HeldBytes += d.Usage.GetHeldBytes()
}

// Cancel ends the job with an id that [Survey] shows. One worker that obeys is enough, since it tells the driver.
//
// Seam: for the troupe command.
func Cancel(ctx context.Context, config Config, id string) error {
	answers, err := callAll[messages.Nothing](ctx, config, cancelMethod, &messages.Cancellation{Id: id})
	if err != nil {
		return err
	}
	for _, code := range []codes.Code{codes.OK, codes.PermissionDenied, codes.NotFound} {
		switch at := slices.IndexFunc(answers, func(a answer[messages.Nothing]) bool { return status.Code(a.err) == code }); {
		case at < 0:
		case code == codes.OK:
			return nil
		case code == codes.NotFound:
			return fmt.Errorf("no worker has a job %q; `troupe status` lists them", id)
		default:
			return plainCause(answers[at].err)
		}
	}
	return noAnswer(answers)
}

type answer[Reply any] struct {
	address string
	reply   *Reply
	err     error
}

func noAnswer[Reply any](answers []answer[Reply]) error {
	causes := make([]error, len(answers))
	for i, a := range answers {
		causes[i] = fmt.Errorf("%s cannot be reached (%v)", a.address, plainCause(a.err))
	}
	return fmt.Errorf("%w: %w; check that `troupe worker` runs there, with the same --tls", actors.ErrNoWorkers, errors.Join(causes...))
}

func callAll[Reply any](ctx context.Context, config Config, method string, request proto.Message) ([]answer[Reply], error) {
	s, err := loadSecurity(config.TLS, config.AnyUser)
	if err != nil {
		return nil, err
	}
	var listed atomic.Pointer[[]string]
	stop, err := discover(config, s, zerolog.Nop(), func(workers []string) { listed.Store(&workers) })
	if err != nil {
		return nil, err
	}
	stop()
	workers := *listed.Load()
	if len(workers) == 0 {
		return nil, noneEnrolled(config.Etcd)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*answerLimit)
	defer cancel()
	var calls sync.WaitGroup
	answers := make([]answer[Reply], len(workers))
	for i, address := range workers {
		calls.Go(func() {
			reply := new(Reply)
			conn, err := s.connect(address)
			if err == nil {
				defer conn.Close()
				err = conn.Invoke(ctx, fullName(method), request, reply)
			}
			if status.Code(err) == codes.DeadlineExceeded {
				err = errors.New("it does not answer")
			}
			answers[i] = answer[Reply]{address, reply, err}
		})
	}
	calls.Wait()
	return answers, nil
}
