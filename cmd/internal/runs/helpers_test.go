package runs_test

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/backend"
	"github.com/troupe-array/troupe/cmd/internal/server"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

// programs is the folder of the models, which are static so that each can be a whole image.
var programs string

func TestMain(m *testing.M) {
	programs = must(os.MkdirTemp("", "troupe-models-"))
	defer os.RemoveAll(programs)
	build := exec.Command("go", "build", "-o", programs, "../../bright-tissue", "./testdata/unruly")
	build.Stderr = os.Stderr
	check(build.Run())
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// needs skips a test whose service is missing, except in CI.
func needs(t *testing.T, present bool, what string) {
	t.Helper()
	if present {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatal("CI needs", what)
	}
	t.Skip("this needs", what)
}

// A site is one place to run a model, with a folder for its outputs.
type site struct {
	t         *testing.T
	rt        *actors.Runtime
	spec      *dispatch.Spec
	backend   actors.Backend
	dir, temp string
	engine    *client.Client
}

var places = []string{"process", "docker", "remote"}

// newSite gives the example's specification an id and an image of its own, and lets its mode be any text.
func newSite(t *testing.T, place, model string) *site {
	s := &site{t: t, dir: t.TempDir(), temp: t.TempDir(), rt: must(actors.Start(actors.Config{}))}
	t.Cleanup(func() { check(s.rt.Close()) })
	t.Setenv("TMPDIR", s.temp)
	id := fmt.Sprintf("model_%d_%d", os.Getpid(), sites.Add(1))
	s.spec = specWith("bright_tissue", id, "bright-tissue", id, `"type": "enum"`, `"type": "string"`)
	program := filepath.Join(programs, model)
	switch s.backend = (backend.Process{Program: program}); place {
	case "docker":
		s.connect()
		s.importImage(program)
	case "remote":
		served := must(server.New(server.Config{Models: []*dispatch.Spec{s.spec}, Runtime: s.rt, Run: actors.DispatchOptions{Backend: s.backend}}))
		web := httptest.NewServer(served)
		t.Cleanup(func() {
			web.Close()
			check(served.Close())
		})
		s.backend = backend.Remote{URL: web.URL}
	}
	return s
}

var sites atomic.Int64

func specWith(replacements ...string) *dispatch.Spec {
	text := string(must(os.ReadFile("../../../examples/bright-tissue/model.json")))
	return must(dispatch.ParseSpec([]byte(strings.NewReplacer(replacements...).Replace(text))))
}

// connect uses only the engine that was started for the tests.
func (s *site) connect() {
	host := os.Getenv("TROUPE_TEST_DOCKER")
	needs(s.t, host != "" && runtime.GOOS == "linux", "Linux, and TROUPE_TEST_DOCKER as .ci/docker.sh sets it")
	s.engine, s.backend = must(client.New(client.WithHost(host))), backend.Docker{Host: host, NeverPull: true}
	s.t.Cleanup(func() {
		_, _ = s.engine.ImageRemove(context.Background(), s.spec.Image, client.ImageRemoveOptions{}) // there may be none
		check(s.engine.Close())
	})
}

// layerOf is a file system that has only a program, as /model.
func layerOf(program string) []byte {
	var layer bytes.Buffer
	contents, archive := must(os.ReadFile(program)), tar.NewWriter(&layer)
	check(archive.WriteHeader(&tar.Header{Name: "model", Mode: 0o755, Size: int64(len(contents))}))
	must(archive.Write(contents))
	check(archive.Close())
	return layer.Bytes()
}

// importImage does as docker import does. The image's user is not root, and its data path does not exist.
func (s *site) importImage(program string) {
	source := client.ImageImportSource{Source: bytes.NewReader(layerOf(program)), SourceName: "-"}
	log := must(s.engine.ImageImport(s.t.Context(), source, s.spec.Image, client.ImageImportOptions{
		Changes: []string{`ENTRYPOINT ["/model"]`, "USER 1000"},
	}))
	defer log.Close()
	must(io.Copy(io.Discard, log))
}

func (s *site) run(ctx context.Context, options actors.DispatchOptions, assignments ...string) error {
	var config dispatch.Config
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		check(config.Set(s.spec, name, value))
	}
	options.Backend = s.backend
	return s.rt.Dispatch(ctx, s.spec, config, options)
}

const olderMask = "an older mask"

// files makes a small scan and an older mask, and returns their assignments.
func (s *site) files(more ...string) []string {
	scan, mask := filepath.Join(s.dir, "scan.nii.gz"), filepath.Join(s.dir, "mask.nii.gz")
	check(s.rt.Save(s.t.Context(), scan, expr.Count(tiles.Uint8, 4, 5, 6), format.SaveOptions{}))
	check(os.WriteFile(mask, []byte(olderMask), 0o666))
	return append(more, "scan="+scan, "mask="+mask)
}

func (s *site) wantUntouched(after string) {
	s.t.Helper()
	if text := must(os.ReadFile(filepath.Join(s.dir, "mask.nii.gz"))); string(text) != olderMask || len(must(os.ReadDir(s.dir))) != 2 {
		s.t.Errorf("after %s the outputs have changed: %v", after, must(os.ReadDir(s.dir)))
	}
	s.wantNothingLeft(after)
}

// wantNothingLeft allows a server its own empty folder.
func (s *site) wantNothingLeft(after string) {
	s.t.Helper()
	left := func(pattern string) []string { return must(filepath.Glob(filepath.Join(s.temp, pattern))) }
	if !eventually(func() bool { return len(left("*")) == len(left("troupe-serve-*")) && left("*/files/*") == nil }) {
		s.t.Errorf("%s has left %q and %q", after, left("*"), left("*/files/*"))
	}
	if s.engine != nil && len(s.containers()) > 0 {
		s.t.Errorf("%s has left a container", after)
	}
}

func (s *site) containers() []container.Summary {
	own := client.Filters{}.Add("label", "troupe.model="+s.spec.ID)
	return must(s.engine.ContainerList(s.t.Context(), client.ContainerListOptions{All: true, Filters: own})).Items
}

// eventually waits for what a server, or the kernel, finishes after it has answered.
func eventually(holds func() bool) bool {
	for range 1000 {
		if holds() {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}
