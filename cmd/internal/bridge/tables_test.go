package bridge

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/troupe-array/troupe/cmd/internal/numpy"
)

var update = flag.Bool("update", false, "rewrite the Python package's copy of the signatures")

// The package reads them from a file, so that importing it starts no engine.
func TestTables(t *testing.T) {
	const path = "../../python/troupe/_tables.json"
	want, err := json.MarshalIndent(numpy.Signatures(), "", " ")
	if err != nil {
		t.Fatal(err)
	}
	if want = append(want, '\n'); *update {
		if err := os.WriteFile(path, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("%s is stale (%v); run go generate ./cmd/internal/bridge\n%s", path, err, diff)
	}
}
