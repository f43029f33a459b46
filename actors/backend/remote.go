package backend

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
)

const (
	// pollEvery paces the questions about a session whose log has ended.
	pollEvery = 250 * time.Millisecond
	// farewellLimit bounds the request that ends a session, which would expire anyway.
	farewellLimit = 5 * time.Second
)

// Remote runs the model on a server that speaks the InferServer protocol, as troupe serve
// does. The server must have the same version of the model. Processing stays on this machine.
type Remote struct {
	// URL is the server's address. Its user and password, if any, are sent as HTTP Basic credentials.
	URL string
	// Client may bring its own certificate authorities. The default is [http.DefaultClient].
	Client *http.Client
}

// Hooks implements [actors.Backend].
func (r Remote) Hooks() actors.Hooks {
	s := &remoteRun{Remote: r}
	return actors.Hooks{
		dispatch.ValidateConfig:      s.greet,
		dispatch.ValidateModelConfig: s.findModel,
		dispatch.SaveInput:           s.upload,
		dispatch.RunCommand:          s.follow,
		dispatch.LoadOutput:          s.download,
		dispatch.Cleanup:             s.close,
	}
}

type remoteRun struct {
	Remote
	base              *url.URL
	session, identity string
}

func (r *remoteRun) greet(ctx context.Context, _ *actors.Run, _ func() error) error {
	base, err := url.Parse(r.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return errors.New("the server's address is no URL; give one such as https://host:8080") // it may hold a password
	}
	r.base, r.Client = base, cmp.Or(r.Client, http.DefaultClient)
	var greeting struct{ Server string }
	if err := r.ask(ctx, request{method: http.MethodGet}, &greeting); err != nil {
		return err
	}
	if greeting.Server != "inferserver" {
		return fmt.Errorf("%s is no InferServer; check the address", base.Redacted())
	}
	return nil
}

func (r *remoteRun) findModel(ctx context.Context, run *actors.Run, next func() error) error {
	if err := next(); err != nil {
		return err
	}
	var model struct{ Version string }
	if err := r.ask(ctx, get("models", run.Spec.ID), &model); err != nil {
		return err
	}
	if model.Version != run.Spec.Version {
		return fmt.Errorf("the server has version %q of %s, and the specification is of %q; use the server's specification",
			model.Version, run.Spec.ID, run.Spec.Version)
	}
	r.identity, _ = r.identify(ctx, run) // only troupe's server knows the question
	run.Identity = r.identity
	return nil
}

// open starts a session. Even a cancelled run waits for the answer, to learn what it must end.
func (r *remoteRun) open(ctx context.Context, run *actors.Run) error {
	r.end(ctx)
	enabled := func(all, planned []dispatch.File) map[string]dispatch.FileConfig {
		files := map[string]dispatch.FileConfig{}
		for _, f := range all {
			on := slices.ContainsFunc(planned, func(other dispatch.File) bool { return other.Name == f.Name })
			files[f.Name] = dispatch.FileConfig{Enabled: &on}
		}
		return files
	}
	body, err := json.Marshal(dispatch.Config{
		Inputs: enabled(run.Spec.Inputs, run.Plan.Inputs), Params: run.Plan.Params, Outputs: enabled(run.Spec.Outputs, run.Plan.Outputs),
	})
	if err != nil {
		return err
	}
	ctx, stop := finishing(ctx)
	defer stop()
	var opened struct {
		ID string `json:"session_id"`
	}
	err = r.ask(ctx, request{http.MethodPost, []string{"models", run.Spec.ID}, "application/json", bytes.NewReader(body), int64(len(body))}, &opened)
	r.session = opened.ID
	return err
}

func (r *remoteRun) upload(ctx context.Context, run *actors.Run, _ func() error) error {
	if err := r.open(ctx, run); err != nil {
		return err
	}
	return eachInput(run, func(f dispatch.File, contents io.Reader, size int64) error {
		var received struct{ SHA256 string }
		sent, path := sha256.New(), []string{"sessions", r.session, "inputs", f.Name}
		if err := r.ask(ctx, request{http.MethodPut, path, "application/octet-stream", io.TeeReader(contents, sent), size}, &received); err != nil {
			return err
		}
		if received.SHA256 != hex.EncodeToString(sent.Sum(nil)) {
			return errors.New("the upload was damaged on its way; run the model again")
		}
		return nil
	})
}

// follow shows the session's log, and waits for its end. A log that breaks off need not mean that the run has.
func (r *remoteRun) follow(ctx context.Context, run *actors.Run, _ func() error) error {
	if err := r.showLog(ctx, run); err != nil && ctx.Err() == nil {
		run.Report(0, "warning: the server's log has broken off: "+err.Error())
	}
	for {
		var state struct{ Status, Info string }
		if err := r.ask(ctx, get("sessions", r.session), &state); err != nil {
			return err
		}
		switch state.Status {
		case "complete":
			return nil
		case "ready", "working":
		default:
			return fmt.Errorf("on the server, %s", cmp.Or(state.Info, "the session is "+state.Status))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
}

// showLog takes all lines for standard error, since the protocol merges the model's streams.
func (r *remoteRun) showLog(ctx context.Context, run *actors.Run) error {
	log, _, err := r.send(ctx, get("sessions", r.session, "logs"))
	if err != nil {
		return err
	}
	defer log.Close()
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadSlice('\n')
		if string(line) != "\x00\n" {
			if _, err := run.Stderr.Write(line); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (r *remoteRun) download(ctx context.Context, run *actors.Run, _ func() error) error {
	for _, f := range run.Plan.Outputs {
		contents, size, err := r.send(ctx, get("sessions", r.session, "outputs", f.Name))
		if err != nil {
			return err
		}
		if err := errors.Join(receive(run, f, contents, size), contents.Close()); err != nil {
			return err
		}
	}
	return r.checkIdentity(ctx, run)
}

// end asks the server to stop and forget the session. One that does not know how lets it expire.
func (r *remoteRun) end(ctx context.Context) {
	if r.session == "" {
		return
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), farewellLimit)
	defer stop()
	_ = r.ask(ctx, request{method: http.MethodDelete, path: []string{"sessions", r.session}}, &struct{}{})
	r.session = ""
}

func (r *remoteRun) close(ctx context.Context, _ *actors.Run, _ func() error) error {
	r.end(ctx)
	return nil
}
