package dispatch

import (
	"fmt"
	"maps"
	"slices"
)

// A Config is what one run gives a model, by the names in its [Spec]. Whatever
// it leaves out takes its default. Its JSON is ABLInfer's run configuration.
type Config struct {
	Inputs  map[string]FileConfig  `json:"inputs,omitempty"`
	Params  map[string]ParamConfig `json:"params"`
	Outputs map[string]FileConfig  `json:"outputs,omitempty"`
}

// A FileConfig configures an input or an output.
type FileConfig struct {
	// Value is the file's path.
	Value   string `json:"value,omitempty"`
	Enabled *bool  `json:"enabled,omitempty"`
	// An input's Pre and an output's Post are empty, or have an entry for each processing step.
	Pre  []ProcessingConfig `json:"pre,omitempty"`
	Post []ProcessingConfig `json:"post,omitempty"`
}

// A ParamConfig configures a parameter.
type ParamConfig struct {
	// Value is a number, a bool or a string, or the text of one.
	Value any `json:"value"`
}

// A ProcessingConfig configures a pre- or post-processing step.
type ProcessingConfig struct {
	Enabled *bool          `json:"enabled,omitempty"`
	Params  map[string]any `json:"params,omitempty"`
}

// ParseConfig reads a run configuration. [Spec.Plan] checks it against a model.
func ParseConfig(text []byte) (Config, error) {
	f, err := parseFields(text)
	if err != nil {
		return Config{}, err
	}
	c := Config{
		Inputs:  byName(f.filled("inputs"), readFileConfig),
		Params:  byName(f.filled("params"), func(f fields) ParamConfig { return ParamConfig{f.values["value"]} }),
		Outputs: byName(f.filled("outputs"), readFileConfig),
	}
	return c, *f.mistake
}

func byName[T any](section fields, read func(fields) T) map[string]T {
	entries := map[string]T{}
	for _, name := range section.keys {
		if _, ok := section.values[name].(*object); !ok {
			section.refuse(name, `an object such as {"value": ...}`)
		}
		entries[name] = read(section.child(name))
	}
	return entries
}

func readFileConfig(f fields) FileConfig {
	return FileConfig{
		Value: f.textOr("value", ""), Enabled: readEnabled(f),
		Pre: each(f.list("pre"), readProcessingConfig), Post: each(f.list("post"), readProcessingConfig),
	}
}

func readProcessingConfig(list fields, index string) ProcessingConfig {
	f := list.child(index)
	return ProcessingConfig{Enabled: readEnabled(f), Params: f.filled("params").values}
}

func readEnabled(f fields) *bool {
	if !f.has("enabled") {
		return nil
	}
	return new(f.flag("enabled"))
}

// Set gives a value to the input, output or parameter of a name, as NAME=VALUE does
// on the command line. A path enables its file, and an empty one disables it.
func (c *Config) Set(spec *Spec, name, value string) error {
	setFile := func(files *map[string]FileConfig) {
		file := (*files)[name]
		file.Value, file.Enabled = value, new(value != "")
		*files = with(*files, name, file)
	}
	switch {
	case spec == nil:
		return fmt.Errorf("setting %q needs a specification; see LoadSpec", name)
	case slices.Contains(fileNames(spec.Inputs), name):
		setFile(&c.Inputs)
	case slices.Contains(fileNames(spec.Outputs), name):
		setFile(&c.Outputs)
	case slices.Contains(spec.order, name):
		c.Params = with(c.Params, name, ParamConfig{value})
	default:
		return fmt.Errorf("%s has no input, output or parameter %q; give %s", spec.ID, name, choices(spec.order))
	}
	return nil
}

// with leaves the map as it is, since copies of a Config share it.
func with[T any](entries map[string]T, name string, entry T) map[string]T {
	more := make(map[string]T, len(entries)+1)
	maps.Copy(more, entries)
	more[name] = entry
	return more
}

func fileNames(files []File) (names []string) {
	for _, file := range files {
		names = append(names, file.Name)
	}
	return names
}
