package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig serves a model that prints a line, waits for the gate, and gives back its scan.
type rig struct {
	*Server
	t    *testing.T
	web  *httptest.Server
	gate chan struct{}
}

func newRig(t *testing.T, c Config) *rig {
	r := &rig{t: t, gate: make(chan struct{})}
	c.Models, c.Runtime = must(LoadModels("../../../examples/bright-tissue")), must(actors.Start(actors.Config{}))
	c.Run.Backend = actors.Hooks{dispatch.RunCommand: func(ctx context.Context, run *actors.Run, _ func() error) error {
		fmt.Fprintf(run.Stdout, "%s \xff\n", run.Flags[0])
		select {
		case <-r.gate:
		case <-ctx.Done():
		}
		return os.Rename(filepath.Join(run.Dir, "scan.nii.gz"), filepath.Join(run.Dir, "mask.nii.gz"))
	}}
	r.Server = must(New(c))
	r.web = httptest.NewServer(r.Server)
	t.Cleanup(func() {
		r.web.Close()
		if err := errors.Join(r.Close(), c.Runtime.Close()); err != nil {
			t.Error(err)
		}
	})
	return r
}

// want checks the status of a request such as "GET /", and that the reply has some text.
func (r *rig) want(request string, body io.Reader, status int, text string, headers ...string) []byte {
	r.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	q := must(http.NewRequest(method, r.web.URL+path, body))
	if len(headers) > 0 {
		q.Header.Set(headers[0], headers[1])
		q.Host = cmp.Or(q.Header.Get("Host"), q.Host)
	}
	reply, err := r.web.Client().Do(q)
	if err != nil {
		r.t.Errorf("%s: %v", request, err)
		return nil
	}
	defer reply.Body.Close()
	got := must(io.ReadAll(reply.Body))
	if reply.StatusCode != status || !bytes.Contains(got, []byte(text)) || status >= 400 && !bytes.HasPrefix(got, []byte(`{"errors":[{"detail":`)) {
		r.t.Errorf("%s: got %s with %.300q, want %d with %q", request, reply.Status, got, status, text)
	}
	return got
}

const model = "/models/bright_tissue"

// begin opens a session, and returns its path.
func (r *rig) begin(config string) string {
	r.t.Helper()
	var reply struct{ Data map[string]string }
	if err := json.Unmarshal(r.want("POST "+model, strings.NewReader(config), 200, "session_id"), &reply); err != nil {
		r.t.Fatal(err)
	}
	return "/sessions/" + reply.Data["session_id"]
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("still waiting for", what)
		}
	}
}

func (r *rig) awaitStatus(session, status string) {
	r.await(status, func() bool { return bytes.Contains(r.want("GET "+session, nil, 200, ""), []byte(status)) })
}

func volume(name string, shape ...int) *bytes.Buffer {
	var file bytes.Buffer
	if err := must(format.Encode(&file, name, tiles.Uint8, shape, format.SaveOptions{})).Commit(); err != nil {
		panic(err)
	}
	return &file
}

// The requests are those of ABLInfer's client, which repeats the inputs' names under outputs.
func TestAClientsConversation(t *testing.T) {
	r, scan := newRig(t, Config{}), volume("scan.nrrd", 20, 20, 20).Bytes()
	r.want("GET /", nil, 200, `{"data":{"server":"inferserver","version":"1.1.0"}}`)
	r.want("GET /models", nil, 200, `{"data":["bright_tissue"]}`)
	r.want("GET "+model, nil, 200, `"labelmap":false,"pre":[]`)
	const files = `{"scan": {"enabled": true}, "prior": {"enabled": false}}`
	session := r.begin(`{"inputs": ` + files + `, "params": {"level": {"value": 7}}, "outputs": ` + files + `}`)
	r.want("GET "+session, nil, 200, `{"data":{"status":"waiting","needed":["scan"],"info":""}}`)
	r.want("GET "+session+"/logs", nil, 400, "waiting")
	r.want("POST "+model+"/inputs/scan/check", bytes.NewReader(scan[:1024]), 200, `{"filetype":".nrrd","acceptable":true,"can_convert":true}`)
	r.want("PUT "+session+"/inputs/scan", bytes.NewReader(scan), 200, fmt.Sprintf(`{"data":{"sha256":"%x"}}`, sha256.Sum256(scan)))
	r.want("PUT "+session+"/inputs/scan", bytes.NewReader(scan), 400, "all its inputs")
	r.want("GET "+session+"/outputs/mask", nil, 400, "complete")
	close(r.gate)
	r.want("GET "+session+"/logs", nil, 200, "--level=7 \ufffd\n")
	r.want("GET "+session, nil, 200, `"status":"complete","needed":[]`)
	if mask := r.want("GET "+session+"/outputs/mask", nil, 200, ""); fileType(mask) != ".nii.gz" {
		t.Errorf("the scan has not been converted: %.20q", mask)
	}
}

func TestBadRequests(t *testing.T) {
	r := newRig(t, Config{MaxUpload: 5000})
	elsewhere := filepath.Join(t.TempDir(), "voxels")
	if err := os.WriteFile(elsewhere, []byte("data"), 0o666); err != nil {
		t.Fatal(err)
	}
	session, text := r.begin(fmt.Sprintf(`{"outputs": {"mask": {"value": %q}}}`, elsewhere)), strings.NewReader
	put := "PUT " + session + "/inputs/"
	r.want("GET /nowhere", nil, 404, "no request")
	r.want("GET /models/other", nil, 404, "bright_tissue")
	r.want("GET /sessions/1", nil, 404, "no such session")
	r.want("POST "+model, text("{"), 400, "not JSON")
	r.want("POST "+model, text(`{"params": {"level": {"value": -1}}}`), 400, "from 0 to 4095")
	r.want("POST "+model, text(`{"inputs": {"scan": {"enabled": false}}}`), 400, "required")
	r.want("POST "+model+"/inputs/scan/check", text("hello"), 200, `{"filetype":null,"acceptable":false,"can_convert":false}`)
	r.want("POST "+model+"/inputs/scan/check", text(strings.Repeat("x", 4097)), 413, "4096")
	r.want(put+"..%2Fscan", text("x"), 404, "no input")
	r.want("GET "+session+"/outputs/..%2F.log", nil, 404, "no output")
	r.want(put+"prior", text("x"), 400, "not enabled")
	r.want(put+"scan", text("hello"), 400, "not a volume")
	r.want(put+"scan", volume("a.nii", 20, 20, 20), 413, "limit of 5000")
	r.want(put+"scan", io.MultiReader(volume("of-unknown-length.nii", 20, 20, 20)), 413, "limit of 5000")
	r.want(put+"scan", volume("a.nii.gz", 20, 20, 20), 413, "decodes to 8000")
	r.want(put+"scan", text("NRRD0004\ntype: uchar\ndimension: 1\nsizes: 4\nencoding: raw\ndata file: "+elsewhere+"\n\n"), 400, "another file")
	if left := must(filepath.Glob(filepath.Join(r.root.Path(), "*", "*"))); left != nil {
		t.Errorf("the refused uploads have left %q", left)
	}

	close(r.gate)
	r.want(put+"scan", volume("a.nii", 2, 2, 2), 200, "")
	if r.awaitStatus(session, complete); string(must(os.ReadFile(elsewhere))) != "data" {
		t.Error("the server has written to a path that the client gave")
	}
}

func TestOneUploadOfAnInputAtATime(t *testing.T) {
	r := newRig(t, Config{})
	session, done := r.begin("{}"), make(chan struct{})
	slow, feed := io.Pipe()
	go func() {
		defer close(done)
		r.want("PUT "+session+"/inputs/scan", slow, 200, "")
	}()
	scan := volume("a.nii", 2, 2, 2)
	must(feed.Write(scan.Next(10)))
	r.await("the first upload", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.sessions[filepath.Base(session)].needed["scan"]
	})
	r.want("PUT "+session+"/inputs/scan", volume("a.nii", 2, 2, 2), 409, "under way")
	must(scan.WriteTo(feed))
	feed.Close()
	<-done
}

func TestQueueAndSessionsAreBounded(t *testing.T) {
	r := newRig(t, Config{Queue: 1, MaxSessions: 3})
	upload := func(session string, status int) {
		t.Helper()
		r.want("PUT "+session+"/inputs/scan", volume("a.nii", 2, 2, 2), status, "")
	}
	running, queued, refused := r.begin("{}"), r.begin("{}"), r.begin("{}")
	r.want("POST "+model, strings.NewReader("{}"), 429, "3 sessions")
	upload(running, 200)
	r.awaitStatus(running, working)
	upload(queued, 200)
	upload(refused, 429)
	close(r.gate)
	r.awaitStatus(queued, complete)
	upload(refused, 200)

	// Only a session whose outputs have been fetched gives way.
	r.want("POST "+model, strings.NewReader("{}"), 429, "3 sessions")
	r.want("GET "+running+"/outputs/mask", nil, 200, "")
	r.await("room", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.makeRoom()
	})
	r.want("GET "+running, nil, 404, "")
	r.want("GET "+queued+"/outputs/mask", nil, 200, "")
}

func TestIdleSessionsExpireAndWorkingOnesDoNot(t *testing.T) {
	r := newRig(t, Config{})
	idle, busy := r.begin("{}"), r.begin("{}")
	r.want("PUT "+busy+"/inputs/scan", volume("a.nii", 2, 2, 2), 200, "")
	r.mu.Lock()
	r.Idle = time.Millisecond
	r.mu.Unlock()
	r.want("GET "+busy, nil, 200, "")
	r.want("GET "+idle, nil, 200, "")
	folders := func(n int) func() bool { return func() bool { return len(must(os.ReadDir(r.root.Path()))) == n } }
	r.await("one to expire", folders(1))
	r.want("GET "+idle, nil, 404, "expires")
	r.want("GET "+busy, nil, 200, "")
	close(r.gate)
	r.await("both to expire", folders(0))
}

func TestAccess(t *testing.T) {
	open := newRig(t, Config{})
	open.want("GET /", nil, 403, "only to localhost", "Host", "rebound.example")
	open.want("POST "+model, strings.NewReader("{}"), 403, "cross-origin", "Sec-Fetch-Site", "cross-site")

	guarded := newRig(t, Config{Passwords: map[string]string{"ann": "a:b"}})
	guarded.want("GET /", nil, 401, "password")
	for credentials, status := range map[string]int{"ann:a:b": 200, "ann:a": 401, "bob:": 401, ":": 401} {
		guarded.want("GET /", nil, status, "", "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(credentials)))
	}

	for address, allowed := range map[string]bool{"127.0.0.1:80": true, "[::1]:0": true, "localhost:1": true, ":80": false, "0.0.0.0:80": false, "clinic.example:80": false} {
		if err := CheckAddress(address, false); (err == nil) != allowed || CheckAddress(address, true) != nil {
			t.Errorf("%s: without protection, got %v", address, err)
		}
	}
}
