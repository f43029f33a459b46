package dispatch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/plans/expr"
)

// planOf plans a configuration, with assignments on top.
func planOf(spec *dispatch.Spec, text, assignments string) (*dispatch.Plan, error) {
	config, err := dispatch.ParseConfig([]byte(text))
	for assignment := range strings.FieldsSeq(assignments) {
		if name, value, _ := strings.Cut(assignment, "="); err == nil {
			err = config.Set(spec, name, value)
		}
	}
	if err != nil {
		return nil, err
	}
	return spec.Plan(config)
}

func wantFlags(t *testing.T, spec *dispatch.Spec, assignments string, want ...string) {
	t.Helper()
	plan := must(planOf(spec, "{}", assignments))
	if got := plan.Flags(plan.FileMap(spec.DataPath)); !slices.Equal(got, want) {
		t.Errorf("%s gives %q, want %q", assignments, got, want)
	}
}

func TestFlags(t *testing.T) {
	spec := must(dispatch.LoadSpec(examplePath))
	wantFlags(t, spec, "scan=a mask=b", "--level=60", "-m", "FAST", "-i", "/data/scan.nii.gz", "/data/mask.nii.gz")
	wantFlags(t, spec, "scan=a prior=a mask=b level=7.0 verbose=True mode=SLOW",
		"--level=7", "-m", "SLOW", "-v", "-i", "/data/scan.nii.gz", "--prior=/data/prior.nrrd", "/data/mask.nii.gz")

	spec = must(dispatch.ParseSpec(edited(t, `"type": "int"`, `"type": "float"`, `"max": 4095`, `"max": 1e30`, `"/data"`, `"/"`)))
	for given, passed := range map[string]string{"3": "3.0", "0.1": "0.1", "0.00001": "1e-05", "1e15": "1000000000000000.0", "1e16": "1e+16"} {
		wantFlags(t, spec, "scan=a mask=b level="+given, "--level="+passed, "-m", "FAST", "-i", "/scan.nii.gz", "/mask.nii.gz")
	}
}

func TestConfigMistakes(t *testing.T) {
	const files = "scan=a mask=b "
	post := func(entries string) string { return `{"outputs": {"mask": {"post": [` + entries + `]}}}` }
	for _, tc := range []struct {
		edit                      []string
		config, assignments, want string
	}{
		{nil, `{}`, files + "level=4096", `params.level is "4096"; give a whole number from 0 to 4095`},
		{nil, `{"params": {"level": {"value": 1.5}}}`, files, "params.level is 1.5"},
		{nil, `{"params": {"level": 3}}`, files, `params.level is 3; give an object such as {"value"`},
		{nil, `{"params": {"lvl": {"value": 3}}}`, files, `params.lvl is not in the specification; give one of "level"`},
		{nil, `{}`, files + "level=nan", "params.level"},
		{nil, `{}`, files + "mode=Alone", `give one of "FAST", "SLOW"`},
		{nil, `{}`, files + "verbose=maybe", "give true or false"},
		{nil, `{}`, files + "colour=1", `no input, output or parameter "colour"`},
		{nil, `{}`, "mask=b", "inputs.scan has no value"},
		{nil, `{}`, "scan= mask=b", "inputs.scan is required"},
		{nil, `{"inputs": {"prior": {"enabled": true}}}`, files, "inputs.prior is enabled but has no value"},
		{nil, `{}`, "scan=a mask=./a", "outputs.mask and scan are both"},
		{nil, post(`{}, {}`), files, "outputs.mask.post has 2 entries"},
		{nil, post(`{"params": {"Operation": "SPLIT"}}`), files, `params.Operation is "SPLIT"`},
		{nil, post(`{"params": {"MinimumSize": "big"}}`), files, `params.MinimumSize is "big"`},
		{[]string{`"action"`, `"locked": true, "action"`}, post(`{"params": {"MinimumSize": 2}}`), files, "locked"},
		{[]string{`"suggested"`, `"required"`}, post(`{"enabled": false}`), files, "(Largest island) is required"},
		{[]string{`"Islands"`, `"Margin"`}, post(`{"enabled": true}`), files, `needs the operation "seged Margin"`},
	} {
		_, err := planOf(must(dispatch.ParseSpec(edited(t, tc.edit...))), tc.config, tc.assignments)
		wantError(t, err, tc.want)
	}
}

func init() {
	dispatch.RegisterOperation("negate", "", func([]int, map[string]string) (dispatch.Transform, error) {
		return func(x expr.Array, _ dispatch.Evaluator) (expr.Array, error) { return x.Neg(), nil }, nil
	})
}

func TestWhichStepsRun(t *testing.T) {
	for _, tc := range []struct {
		name            string
		edit            []string
		post            string
		steps, warnings int
	}{
		{"suggested", nil, ``, 1, 0},
		{"disabled", nil, `{"enabled": false}`, 0, 0},
		{"optional", []string{`"suggested"`, `"optional"`}, ``, 0, 0},
		{"locked, and restated", []string{`"action"`, `"locked": true, "action"`}, `{"params": {"MinimumSize": 1}}`, 1, 0},
		{"display only", []string{`"seged"`, `"render_3d"`}, ``, 0, 0},
		{"unknown", []string{`"Islands"`, `"Margin"`}, ``, 0, 1},
		{"registered", []string{`"seged"`, `"negate"`}, ``, 1, 0},
	} {
		spec := must(dispatch.ParseSpec(edited(t, tc.edit...)))
		plan := must(planOf(spec, `{"outputs": {"mask": {"post": [`+tc.post+`]}}}`, "scan=a mask=b"))
		if steps := plan.Outputs[0].Processing(); len(steps) != tc.steps || len(plan.Warnings) != tc.warnings {
			t.Errorf("%s: got the steps %q and the warnings %q", tc.name, steps, plan.Warnings)
		}
	}
}
