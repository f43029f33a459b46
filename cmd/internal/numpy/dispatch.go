package numpy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/checkpoint/claim"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/runs"
	"github.com/troupe-array/troupe/plans/dispatch"
	"github.com/troupe-array/troupe/tiles/format"
)

func init() {
	troupe.add(
		fn("dispatch(spec, values?, /, *, config?, exec?, server?, server_ca?, window?, halo?, timeout?, pull?, gpus?, network?, **kwds)", dispatchModel).
			differs("Runs a [model](dispatch.md) on arrays or files, and returns a dict of its outputs."),
	)
}

// A dispatcher is an [Engine] that can run models.
type dispatcher interface {
	Dispatch(context.Context, *dispatch.Spec, dispatch.Config, actors.DispatchOptions) error
}

// A modelCall is a call of troupe.dispatch. The arrays that pass to and from the model are files in dir.
type modelCall struct {
	*call
	spec   *dispatch.Spec
	config dispatch.Config
	dir    string
}

func dispatchModel(c *call) python.Value {
	engine, ok := c.engine.(dispatcher)
	if !ok {
		refuse("this command cannot run a model; use troupe run")
	}
	defer runs.Hold()()
	options := c.dispatchOptions()
	m := &modelCall{call: c, spec: must(dispatch.LoadSpec(c.readable(c.path("spec"), ""))), config: must(runs.LoadConfig(c.pathOr("config")))}
	folder := must(claim.NewTemporary(format.TempDir(), "troupe-arrays-"))
	defer folder.Remove() //nolint:errcheck // the next run removes what is left
	m.dir = folder.Path()
	// A name that is also one of the function's own can be given only in values.
	given := python.NewDict()
	for _, name := range []string{"values", "kwds"} {
		if c.has(name) {
			check(given.Update(c.th, c.arg(name)))
		}
	}
	for name, value := range given.All() {
		m.set(must(c.th.Text(name)), value)
	}
	m.placeOutputs()
	plan, err := m.spec.Plan(m.config)
	if err != nil {
		fail(python.ValueError, "%v", err)
	}
	for _, f := range plan.Inputs {
		if path, err := c.th.Files().Locate(f.Path, ""); err == nil && !m.isTemporary(f) { // the run reports a missing input
			check(m.config.Set(m.spec, f.Name, path))
		}
	}
	if err := m.writing(plan.Outputs, func() error { return engine.Dispatch(c.context(), m.spec, m.config, options) }); c.th.Interrupted() != nil {
		check(c.th.Interrupted())
	} else if err != nil {
		fail(python.RuntimeError, "%v", err)
	}
	outputs := python.NewDict()
	for _, f := range plan.Outputs {
		check(outputs.SetItem(c.th, python.Str(f.Name), m.result(f)))
	}
	return outputs
}

// writing calls run, as a save of each output that has a path of the script's.
func (m *modelCall) writing(outputs []dispatch.File, run func() error) error {
	if len(outputs) == 0 {
		return run()
	}
	if m.isTemporary(outputs[0]) {
		return m.writing(outputs[1:], run)
	}
	return m.th.Files().Save(outputs[0].Path, "", func(path string) error {
		if err := m.config.Set(m.spec, outputs[0].Name, path); err != nil {
			return err
		}
		return m.writing(outputs[1:], run)
	})
}

func (m *modelCall) isTemporary(f dispatch.File) bool { return filepath.Dir(f.Path) == m.dir }

func (c *call) pathOr(name string) string {
	if !c.has(name) {
		return ""
	}
	return c.path(name)
}

func (c *call) dispatchOptions() actors.DispatchOptions {
	place := runs.Place{
		Exec: c.pathOr("exec"), Server: c.textOr("server", ""), ServerCA: c.pathOr("server_ca"),
		Pull: c.textOr("pull", ""), GPUs: c.textOr("gpus", ""), Network: c.textOr("network", ""),
	}
	backend, err := place.Backend()
	if err != nil {
		fail(python.ValueError, "%v", err)
	}
	return actors.DispatchOptions{
		Backend: backend, Window: c.ints("window"), Halo: c.ints("halo"), Progress: runs.Show(scriptFile{c.th.Stderr()}),
		Timeout: time.Duration(min(c.floatOr("timeout", 0), 1e9) * float64(time.Second)),
	}
}

type scriptFile struct{ file *python.File }

func (f scriptFile) Write(data []byte) (int, error) {
	return len(data), f.file.WriteString(string(data))
}

// set takes an array or a path for an input, a path or True for an output, and None for no file.
func (m *modelCall) set(name string, value python.Value) {
	named := func(f dispatch.File) bool { return f.Name == name }
	input, output := slices.IndexFunc(m.spec.Inputs, named), slices.IndexFunc(m.spec.Outputs, named)
	var text string
	switch path, err := m.th.Path(value); {
	case err == nil:
		text = path
	case input < 0 && output < 0 && value == python.None:
		return
	case input < 0 && output < 0:
		text = must(m.th.Str(value))
	case value == python.None:
	case input >= 0:
		text = m.temporary(m.spec.Inputs[input])
		x := m.expression(value)
		m.anticipate(x)
		check(m.engine.Save(m.context(), text, x, format.SaveOptions{}))
	case value == python.Bool(true):
		text = m.temporary(m.spec.Outputs[output])
	default:
		fail(python.TypeError, "the output '%s' takes a path, True or None", name)
	}
	if err := m.config.Set(m.spec, name, text); err != nil {
		fail(python.TypeError, "%v", err)
	}
}

func (m *modelCall) temporary(f dispatch.File) string {
	if f.Opaque {
		fail(python.TypeError, "'%s' is not a volume, so it cannot be an array; give it a path", f.Name)
	}
	return filepath.Join(m.dir, f.Name+f.Extension)
}

// placeOutputs finds room for the enabled outputs that have no path.
func (m *modelCall) placeOutputs() {
	for _, f := range m.spec.Outputs {
		c := m.config.Outputs[f.Name]
		if c.Value == "" && (c.Enabled == nil && f.Status != "optional" || c.Enabled != nil && *c.Enabled) {
			check(m.config.Set(m.spec, f.Name, m.temporary(f)))
		}
	}
}

// result is an output's array or, if it is none that troupe reads, its path.
func (m *modelCall) result(f dispatch.File) python.Value {
	if m.isTemporary(f) {
		file := must(os.Open(f.Path))
		defer file.Close()
		return m.opened(format.Decode(file, filepath.Base(f.Path), format.Options{}))
	}
	if source, err := format.Open(m.readable(f.Path, ""), format.Options{}); err == nil {
		return m.opened(source, nil)
	}
	return python.Str(f.Path)
}
