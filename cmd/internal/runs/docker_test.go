package runs_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/moby/moby/client"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/backend"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// registryOf serves one image on loopback, under every name.
func registryOf(t *testing.T, program string) (host string) {
	blobs := map[string][]byte{}
	describe := func(kind string, blob []byte) (digest, descriptor string) {
		digest = fmt.Sprintf("sha256:%x", sha256.Sum256(blob))
		blobs[digest] = blob
		return digest, fmt.Sprintf(`{"mediaType": "application/vnd.docker.%s", "size": %d, "digest": %q}`, kind, len(blob), digest)
	}
	layerDigest, layer := describe("image.rootfs.diff.tar.gzip", layerOf(program))
	_, config := describe("container.image.v1+json", fmt.Appendf(nil,
		`{"os": "linux", "architecture": %q, "config": {"Entrypoint": ["/model"]}, "rootfs": {"type": "layers", "diff_ids": [%q]}}`,
		runtime.GOARCH, layerDigest))
	const manifestType = "application/vnd.docker.distribution.manifest.v2+json"
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, manifestType, config, layer)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		contents := blobs[path.Base(r.URL.Path)]
		if strings.Contains(r.URL.Path, "/manifests/") {
			contents = manifest
			w.Header().Set("Content-Type", manifestType)
			w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(manifest)))
		}
		_, _ = w.Write(contents) // the engine says if it has missed any
	}))
	t.Cleanup(web.Close)
	return web.Listener.Addr().String()
}

func TestAMissingImageIsPulledUnlessForbidden(t *testing.T) {
	s := newSite(t, "process", "")
	s.spec = specWith("troupe-example", registryOf(t, filepath.Join(programs, "bright-tissue")))
	s.connect()
	err := s.run(t.Context(), actors.DispatchOptions{}, s.files()...)
	if err == nil || !strings.Contains(err.Error(), "the engine has no image") {
		t.Errorf("without a pull, got %v", err)
	}
	s.backend = backend.Docker{Host: s.engine.DaemonHost()}
	if err := s.run(t.Context(), actors.DispatchOptions{}, s.files()...); err != nil {
		t.Errorf("with a pull, got %v", err)
	}
}

func TestAContainerGetsOnlyWhatIsAskedFor(t *testing.T) {
	s := newSite(t, "docker", "unruly")
	inspected := errors.New("the container has been inspected")
	for _, tc := range []struct{ gpus, network, want string }{
		{"", "", "none []"},
		{"all", "bridge", "bridge [{ -1 [] [[gpu]] map[]}]"},
		{"device=0,2", "", "none [{ 0 [0 2] [[gpu]] map[]}]"},
	} {
		s.backend = backend.Docker{Host: s.engine.DaemonHost(), NeverPull: true, GPUs: tc.gpus, Network: tc.network}
		err := s.run(t.Context(), actors.DispatchOptions{Overrides: actors.Hooks{
			dispatch.RunCommand: func(ctx context.Context, _ *actors.Run, _ func() error) error {
				host := must(s.engine.ContainerInspect(ctx, s.containers()[0].ID, client.ContainerInspectOptions{})).Container.HostConfig
				if got := fmt.Sprintf("%s %v", host.NetworkMode, host.DeviceRequests); got != tc.want {
					t.Errorf("got %s, want %s", got, tc.want)
				}
				return inspected
			},
		}}, s.files()...)
		if !errors.Is(err, inspected) {
			t.Error(err)
		}
	}
}
