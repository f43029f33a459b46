//go:build unix

package runs_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/backend"
	"github.com/troupe-array/troupe/cmd/internal/server"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

const echoSpec = `{"json_version": "1.3", "type": "docker", "id": "m", "name": "m", "organ": "", "task": "", "status": "", "modality": "", "version": "1",
 "docker": {"image_name": "m", "image_tag": "1", "data_path": "/data"}, "order": ["mask", "weights", "scan"],
 "inputs": {"scan": {"name": "", "description": "", "status": "required", "flag": "", "extension": ".nii", "type": "volume"}},
 "params": {"weights": {"name": "", "description": "", "flag": "", "type": "string", "default": ""}},
 "outputs": {"mask": {"name": "", "description": "", "status": "required", "flag": "", "extension": ".nii", "type": "volume"}}}`

func TestACheckpointNeverAnswersForAModelThatHasChanged(t *testing.T) {
	t.Chdir(t.TempDir())
	check(os.WriteFile("spec.json", []byte(echoSpec), 0o666))
	spec, program := must(dispatch.LoadSpec("spec.json")), backend.Process{Program: must(filepath.Abs("model"))}
	serving := must(actors.Start(actors.Config{}))
	defer serving.Close()
	check(serving.Save(t.Context(), "scan.nii", expr.Count(tiles.Uint8, 2, 2, 2), format.SaveOptions{}))
	models := must(server.New(server.Config{Models: []*dispatch.Spec{spec}, Runtime: serving, Run: actors.DispatchOptions{Backend: program}, AnyUser: true}))
	defer models.Close()
	ours := httptest.NewServer(models)
	defer ours.Close()
	foreign := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/identity") {
			http.NotFound(w, r)
		} else {
			models.ServeHTTP(w, r)
		}
	}))
	defer foreign.Close()

	rt := must(actors.Start(actors.Config{Checkpoint: "state"}))
	defer rt.Close()
	for i, tc := range []struct {
		on            actors.Backend
		code, weights string
		runs          bool
	}{
		{backend.Remote{URL: ours.URL}, "old", "1", true},
		{backend.Remote{URL: ours.URL}, "old", "1", false},
		{backend.Remote{URL: ours.URL}, "new", "1", true},
		{backend.Remote{URL: foreign.URL}, "old", "1", true},
		{backend.Remote{URL: foreign.URL}, "new", "1", true},
		{program, "new", "1", true},
		{program, "new", "1", false},
		{program, "new", "2", true},
	} {
		check(os.WriteFile("model", []byte("#!/bin/sh\ntouch ran; { echo "+tc.code+"; cat $2; } > $1\n"), 0o777))
		check(os.WriteFile("w.bin", []byte(tc.weights), 0o666))
		var config dispatch.Config
		for name, value := range map[string]string{"scan": "scan.nii", "mask": "mask.nii", "weights": "w.bin"} {
			check(config.Set(spec, name, value))
		}
		check(rt.Dispatch(t.Context(), spec, config, actors.DispatchOptions{Backend: tc.on}))
		if got, ran := string(must(os.ReadFile("mask.nii"))), os.Remove("ran") == nil; got != tc.code+"\n"+tc.weights || ran != tc.runs {
			t.Errorf("case %d gives %q, and the model has run: %t", i, got, ran)
		}
	}
}
