package runs_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/backend"
	"github.com/troupe-array/troupe/cmd/internal/runs"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// endingEngine stands in for an engine whose containers end in ways that a real one cannot be made to.
func endingEngine(wait, state string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Api-Version", "1.44")
		w.Header().Set("X-Docker-Container-Path-Stat", "e30=")
		switch path.Base(r.URL.Path) {
		case "attach":
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, "HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
			conn.Close()
		case "wait":
			fmt.Fprint(w, wait)
		default:
			fmt.Fprintf(w, `{"Id": "sha256:1", "State": %s}`, state)
		}
	}
}

func TestAStatusOfZeroIsNotEnough(t *testing.T) {
	for _, tc := range []struct{ wait, state, want string }{
		{`{"StatusCode": 0}`, `{"OOMKilled": true}`, "run out of memory"},
		{`{"StatusCode": 0, "Error": {"Message": "the shim has died"}}`, `{}`, "the shim has died"},
		{`{"StatusCode": 0}`, `{"Error": "the device is gone"}`, "the device is gone"},
	} {
		s, engine := newSite(t, "process", ""), httptest.NewServer(endingEngine(tc.wait, tc.state))
		s.backend = backend.Docker{Host: "tcp://" + engine.Listener.Addr().String()}
		if err := s.run(t.Context(), actors.DispatchOptions{}, s.files()...); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
		s.wantUntouched(tc.want)
		engine.Close()
	}
}

func TestDockersVariablesTurnTLSOn(t *testing.T) {
	engine := httptest.NewTLSServer(endingEngine(`{"StatusCode": 7}`, `{}`))
	defer engine.Close()
	home, empty := t.TempDir(), t.TempDir()
	settings := filepath.Join(home, ".docker")
	check(os.Mkdir(settings, 0o700))
	check(os.WriteFile(filepath.Join(settings, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: engine.Certificate().Raw}), 0o600))
	for _, tc := range []struct {
		env  map[string]string
		want string
	}{
		{map[string]string{"DOCKER_TLS_VERIFY": "1", "HOME": home, "USERPROFILE": home}, "exit status 7"},
		{map[string]string{"DOCKER_TLS": "1", "DOCKER_CONFIG": settings}, "exit status 7"},
		{map[string]string{"DOCKER_CERT_PATH": settings, "DOCKER_CONFIG": empty}, "exit status 7"},
		{map[string]string{"DOCKER_TLS_VERIFY": "1", "DOCKER_CONFIG": empty}, "ca.pem"},
	} {
		s := newSite(t, "process", "")
		for _, name := range []string{"DOCKER_TLS_VERIFY", "DOCKER_TLS", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "HOME", "USERPROFILE"} {
			t.Setenv(name, tc.env[name])
		}
		t.Setenv("DOCKER_HOST", "tcp://"+engine.Listener.Addr().String())
		s.backend = backend.Docker{}
		if err := s.run(t.Context(), actors.DispatchOptions{}, s.files()...); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %v, got %v, want %q", tc.env, err, tc.want)
		}
	}
}

func TestTheNextRunRemovesAKilledRunsContainer(t *testing.T) {
	s := newSite(t, "docker", "bright-tissue")
	var labels map[string]string
	check(s.run(t.Context(), actors.DispatchOptions{Overrides: actors.Hooks{
		dispatch.RunCommand: func(_ context.Context, _ *actors.Run, next func() error) error {
			labels = s.containers()[0].Labels
			return next()
		},
	}}, s.files()...))
	ended := exec.Command("go", "version")
	check(ended.Run())
	for _, owner := range []int{ended.Process.Pid, os.Getpid()} {
		labels["troupe.process"] = strconv.Itoa(owner)
		must(s.engine.ContainerCreate(t.Context(), client.ContainerCreateOptions{Config: &container.Config{Image: s.spec.Image, Labels: labels}}))
	}
	check(s.run(t.Context(), actors.DispatchOptions{}, s.files()...))
	left := s.containers()
	if len(left) != 1 || left[0].Labels["troupe.process"] != strconv.Itoa(os.Getpid()) {
		t.Errorf("want only the living process's container, got %v", left)
	}
	for _, c := range left {
		must(s.engine.ContainerRemove(t.Context(), c.ID, client.ContainerRemoveOptions{}))
	}
}

func TestTheEnvironmentsPasswordNeverCrossesANetworkInTheClear(t *testing.T) {
	t.Setenv(runs.CredentialsVariable, "ann:sesame")
	for server, refused := range map[string]bool{"http://models.invalid": true, "https://models.invalid": false, "http://127.0.0.1:1": false} {
		if _, err := (runs.Place{Server: server}).Backend(); (err != nil) != refused {
			t.Errorf("%s gets %v", server, err)
		}
	}
}
