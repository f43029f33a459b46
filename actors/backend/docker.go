package backend

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
)

const (
	// containerLabel marks troupe's containers, with the model's id.
	containerLabel = "troupe.model"
	// engineLimit bounds the requests that an engine should answer at once.
	engineLimit = time.Minute
)

// Docker runs the specification's image, in a new container each time. Files are
// copied in and out, and nothing is mounted, so the engine may be on another machine.
type Docker struct {
	// Host is the engine's address. The default is DOCKER_HOST, or else the local engine.
	Host string
	// NeverPull makes a missing image an error.
	NeverPull bool
	// GPUs is "all", a count, or "device=" and a list of ids. By default the model has none.
	GPUs string
	// Network names a Docker network, such as "bridge". By default the model has none.
	Network string
}

// Hooks implements [actors.Backend].
func (d Docker) Hooks() actors.Hooks {
	r := &dockerRun{Docker: d}
	return actors.Hooks{
		dispatch.ValidateConfig:      r.connect,
		dispatch.ValidateModelConfig: r.findImage,
		dispatch.SaveInput:           r.copyIn,
		dispatch.RunCommand:          r.start,
		dispatch.LoadOutput:          r.copyOut,
		dispatch.Cleanup:             r.close,
	}
}

type dockerRun struct {
	Docker
	engine  *client.Client
	devices []container.DeviceRequest
	image   string
	// name is set for as long as a container may exist.
	name string
}

func (d *dockerRun) connect(ctx context.Context, _ *actors.Run, _ func() error) (err error) {
	if d.devices, err = gpuRequests(d.GPUs); err != nil {
		return err
	}
	if d.engine, err = newEngine(d.Host); err != nil {
		return fmt.Errorf("the Docker engine's settings: %w", err)
	}
	ctx, stop := context.WithTimeout(ctx, engineLimit)
	defer stop()
	if _, err := d.engine.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true}); err != nil {
		return fmt.Errorf("no Docker engine answers: %w; start one, set DOCKER_HOST, or use --exec or --server", err)
	}
	d.removeOrphans(ctx)
	return nil
}

func gpuRequests(text string) ([]container.DeviceRequest, error) {
	request := container.DeviceRequest{Capabilities: [][]string{{"gpu"}}}
	ids, named := strings.CutPrefix(text, "device=")
	switch count, _ := strconv.Atoi(text); {
	case text == "":
		return nil, nil
	case text == "all":
		request.Count = -1
	case count > 0:
		request.Count = count
	case named && ids != "":
		request.DeviceIDs = strings.Split(ids, ",")
	default:
		return nil, fmt.Errorf("the GPUs are %q; give all, a count, or a list such as device=0,1", text)
	}
	return []container.DeviceRequest{request}, nil
}

// findImage comes after the checks of the configuration, so that a slip costs no download.
func (d *dockerRun) findImage(ctx context.Context, run *actors.Run, next func() error) error {
	if err := next(); err != nil {
		return err
	}
	image, err := d.engine.ImageInspect(ctx, run.Spec.Image)
	if errdefs.IsNotFound(err) {
		if d.NeverPull {
			return fmt.Errorf("the engine has no image %s; load it, or use --pull missing", run.Spec.Image)
		}
		if err := d.pull(ctx, run); err != nil {
			return fmt.Errorf("cannot pull %s: %w; if it needs a login, run docker pull first", run.Spec.Image, err)
		}
		image, err = d.engine.ImageInspect(ctx, run.Spec.Image)
	}
	if err != nil {
		return fmt.Errorf("the image %s: %w", run.Spec.Image, err)
	}
	// Every window then runs the same code, even if the tag moves.
	d.image, run.Identity = image.ID, "image "+image.ID
	return nil
}

func (d *dockerRun) pull(ctx context.Context, run *actors.Run) error {
	run.Report(0, "pulling "+run.Spec.Image)
	response, err := d.engine.ImagePull(ctx, run.Spec.Image, client.ImagePullOptions{})
	if err != nil {
		return err
	}
	defer response.Close()
	for message, err := range response.JSONMessages(ctx) {
		switch {
		case err != nil:
			return err
		case message.Error != nil:
			return message.Error
		case message.Progress == nil || message.Progress.Current == 0:
			run.Report(0, strings.TrimSpace(message.ID+" "+message.Status))
		}
	}
	return nil
}

// finishing is for requests that must not be abandoned: the engine might complete one after the clean-up.
func finishing(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), engineLimit)
}

func (d *dockerRun) create(ctx context.Context, run *actors.Run) error {
	if err := d.remove(ctx); err != nil {
		return err
	}
	ctx, stop := finishing(ctx)
	defer stop()
	d.name = "troupe-" + strings.ToLower(rand.Text())
	_, err := d.engine.ContainerCreate(ctx, client.ContainerCreateOptions{
		Name: d.name,
		Config: &container.Config{
			Image: cmp.Or(d.image, run.Spec.Image), Cmd: run.Command, Labels: labelsFor(run.Spec.ID),
		},
		HostConfig: &container.HostConfig{
			NetworkMode: container.NetworkMode(cmp.Or(d.Network, "none")),
			LogConfig:   container.LogConfig{Type: "none"}, // the run reads the streams themselves
			Resources:   container.Resources{DeviceRequests: d.devices},
		},
	})
	if err != nil {
		return fmt.Errorf("cannot create the container: %w", err)
	}
	return nil
}

func (d *dockerRun) start(ctx context.Context, run *actors.Run, _ func() error) error {
	streams, err := d.engine.ContainerAttach(ctx, d.name, client.ContainerAttachOptions{Stream: true, Stdout: true, Stderr: true})
	if err != nil {
		return fmt.Errorf("cannot attach to the container: %w", err)
	}
	defer streams.Close()
	defer context.AfterFunc(ctx, streams.Close)()
	starting, stop := finishing(ctx)
	defer stop()
	if _, err := d.engine.ContainerStart(starting, d.name, client.ContainerStartOptions{}); err != nil {
		return fmt.Errorf("cannot start the container: %w", err)
	}
	if _, err := stdcopy.StdCopy(run.Stdout, run.Stderr, streams.Reader); err != nil {
		return fmt.Errorf("the container's output has broken off: %w", err)
	}
	wait := d.engine.ContainerWait(ctx, d.name, client.ContainerWaitOptions{Condition: container.WaitConditionNotRunning})
	select {
	case err := <-wait.Error:
		return fmt.Errorf("cannot wait for the container: %w", err)
	case exit := <-wait.Result:
		return d.explain(ctx, exit)
	}
}

// explain does not trust a status of 0: a model's script may go on after the step that was killed.
func (d *dockerRun) explain(ctx context.Context, exit container.WaitResponse) error {
	found, err := d.engine.ContainerInspect(ctx, d.name, client.ContainerInspectOptions{})
	switch state := found.Container.State; {
	case state != nil && state.OOMKilled:
		return errors.New("the model has run out of memory; give it smaller parts with --window")
	case exit.Error != nil && exit.Error.Message != "":
		return fmt.Errorf("the engine has lost the model: %s", exit.Error.Message)
	case exit.StatusCode != 0:
		return fmt.Errorf("the model has failed with exit status %d", exit.StatusCode)
	case err != nil:
		return fmt.Errorf("cannot learn how the model has ended: %w", err)
	case state != nil && state.Error != "":
		return fmt.Errorf("the engine has lost the model: %s", state.Error)
	}
	return nil
}

func (d *dockerRun) remove(ctx context.Context) error {
	if d.name == "" {
		return nil
	}
	ctx, stop := finishing(ctx)
	defer stop()
	_, err := d.engine.ContainerRemove(ctx, d.name, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	if err != nil && !errdefs.IsNotFound(err) {
		return fmt.Errorf("cannot remove the container %s: %w", d.name, err)
	}
	d.name = ""
	return nil
}

func (d *dockerRun) close(ctx context.Context, _ *actors.Run, _ func() error) error {
	if d.engine == nil {
		return nil
	}
	return errors.Join(d.remove(ctx), d.engine.Close())
}
