package dispatch_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans/dispatch"
)

const examplePath = "../../examples/bright-tissue/model.json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// edited is the example's text, with each old string replaced by the new one after it.
func edited(t *testing.T, pairs ...string) []byte {
	t.Helper()
	text := string(must(os.ReadFile(examplePath)))
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the example has no %s", pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return []byte(text)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with: %s", err, want)
	}
}

func wantJSON(t *testing.T, spec *dispatch.Spec, parts ...string) {
	t.Helper()
	text := must(json.Marshal(spec))
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Errorf("%s is not in %s", part, text)
		}
	}
	if again := must(json.Marshal(must(dispatch.ParseSpec(text)))); string(again) != string(text) {
		t.Errorf("a normal specification has changed from\n%s\nto\n%s", text, again)
	}
}

func TestDefaultsAreFilledAndOrderIsKept(t *testing.T) {
	spec := must(dispatch.ParseSpec(edited(t,
		`{"Alone": "FAST", "With neighbours": "SLOW"}`, `["SLOW", "FAST"]`, `, "min": 0, "max": 4095`, ``,
		`"names":`, `"colours": {"1": [0, 0.5, 1]}, "names":`, `"organ"`, `"zebra": [{"b": 1, "a": 2}], "organ"`)))
	wantJSON(t, spec, `{"json_version":"1.3","id":"bright_tissue",`, `"enum":{"SLOW":"SLOW","FAST":"FAST"}`,
		`"min":-2147483648,"max":2147483647`, `"colours":{"1":[0,0.5,1,1]}`, `"labelmap":false,"pre":[]`, `"locked":false`,
		`"zebra":[{"b":1,"a":2}]`)
}

func TestOlderVersions(t *testing.T) {
	const noStatus = `"status": "required", `
	wantJSON(t, must(dispatch.ParseSpec(edited(t, `"1.3"`, `"1.2"`, noStatus, ``))), `"json_version":"1.3"`, `"status":"required"`)
	for name, id := range map[string]string{
		"Bright tissue-2": "bright_tissue_2",
		"3D":              "model_76aa96369abbba52e621bfa83da8e64f",
	} {
		spec := must(dispatch.ParseSpec(edited(t, `"1.3"`, `"1.0"`, noStatus, ``,
			`"id": "bright_tissue"`, `"brief_description": "x"`, `"name": "Bright tissue"`, `"name": "`+name+`"`)))
		if spec.ID != id || strings.Contains(string(must(json.Marshal(spec))), "brief_description") {
			t.Errorf("%q has the id %s, want %s and no brief description", name, spec.ID, id)
		}
	}
}

func TestDeepInfer(t *testing.T) {
	spec := must(dispatch.LoadSpec("testdata/deepinfer.json"))
	wantJSON(t, spec, `"description":"Finds needles."`, `"name":"Input T1 Volume"`, `"labelmap":true`, `"min":0,"max":255`)
	if spec.Image != "lab/needles@sha256:0123" || !spec.Outputs[1].Opaque {
		t.Errorf("got the image %s and the outputs %v", spec.Image, spec.Outputs)
	}
	wantFlags(t, spec, "InputT1Volume=a Label=b Tips=c Seed=18446744073709551615",
		"--Count", "3", "--Ensemble", "Of 10", "--InputT1Volume", "/home/deepinfer/data/InputT1Volume.nrrd",
		"--Label", "/home/deepinfer/data/Label.nrrd", "--Seed", "18446744073709551615", "--Sigma", "2.0",
		"--Tips", "/home/deepinfer/data/Tips.fcsv", "--verbose")
}

func TestDeepInfersModelNameIsPassedAndServed(t *testing.T) {
	for _, member := range []string{"", `, {"name": "ModelName", "type": "string", "iotype": "parameter"}`} {
		spec := must(dispatch.ParseSpec([]byte(`{"name": "Liver", "model_name": "liver-v2", "docker": {"dockerhub_repository": "lab/organs"},
			"members": [{"name": "In", "type": "volume", "iotype": "input"}` + member + `]}`)))
		for _, spec := range []*dispatch.Spec{spec, must(dispatch.ParseSpec(must(spec.MarshalJSON())))} {
			wantFlags(t, spec, "In=a", "--In", "/home/deepinfer/data/In.nrrd", "--ModelName", "liver-v2")
		}
	}
}

func TestMistakesNameTheirField(t *testing.T) {
	for _, tc := range []struct{ old, new, want string }{
		{`"1.3"`, `"1.10"`, "json_version is 1.10, which is newer"},
		{`"action"`, `"targets": [-1], "action"`, "give a position among the segments"},
		{`"1.3"`, `"one"`, "give a version from 1.0 to 1.3"},
		{`"json_version"`, `"jv"`, "json_version is missing"},
		{`"organ": "Any",`, `"organ": "Any"`, "it is not JSON: line 8"},
		{`"organ": "Any",`, ``, "organ is missing; give a string"},
		{`"task"`, `"organ"`, `the key "organ" twice`},
		{`"bright_tissue"`, `"../x"`, `id is "../x"; give letters`},
		{`"type": "docker"`, `"type": "vm"`, `type is "vm"; give "docker"`},
		{`"/data"`, `"data"`, "docker.data_path"},
		{`"prior": {`, `"../prior": {`, "inputs.../prior is not a name"},
		{`"prior": {`, `"level": {`, "params.level has the name of another"},
		{`".nrrd"`, `"./../x"`, "inputs.prior.extension"},
		{`"optional"`, `"maybe"`, `inputs.prior.status is "maybe"; give one of "required", "suggested", "optional"`},
		{`"master": "scan"`, `"master": "mask"`, "inputs.prior.master"},
		{`"type": "int"`, `"type": "volume"`, "params.level.type"},
		{`"default": 60`, `"default": 6000`, "params.level.default is 6000; give a whole number from 0 to 4095"},
		{`"min": 0`, `"min": 5000`, "params.level.max"},
		{`"min": 0`, `"min": 1e999`, "params.level.min"},
		{`"default": "FAST"`, `"default": "Alone"`, `params.mode.default is "Alone"; give one of "FAST", "SLOW"`},
		{`{"Alone": "FAST", "With neighbours": "SLOW"}`, `[]`, "params.mode.enum has no values"},
		{`"names":`, `"colours": {"1": [2, 0, 0]}, "names":`, "outputs.mask.colours.1 is not a colour"},
		{`"action"`, `"targets": [1.5], "action"`, "outputs.mask.post[0].targets[0] is 1.5"},
		{`"order"`, `"disorder"`, "order is missing, and mask has no flag"},
		{`"prior", "mask"]`, `"mask", "mask"]`, "list each of"},
	} {
		_, err := dispatch.ParseSpec(edited(t, tc.old, tc.new))
		wantError(t, err, tc.want)
	}
}

func FuzzParseSpec(f *testing.F) {
	f.Add(must(os.ReadFile(examplePath)))
	f.Add(must(os.ReadFile("testdata/deepinfer.json")))
	f.Fuzz(func(t *testing.T, text []byte) {
		if spec, err := dispatch.ParseSpec(text); err == nil && spec.Usage() != "" {
			wantJSON(t, spec)
		}
	})
}
