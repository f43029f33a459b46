package dispatch

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A Plan is a checked run of a model.
type Plan struct {
	// Inputs and Outputs are the enabled files, each with its Path.
	Inputs, Outputs []File
	// Params has every parameter's value: a bool, a string or a json.Number.
	Params map[string]ParamConfig
	// Warnings name the processing steps that are left out because no operation is registered for them.
	Warnings []string

	spec *Spec
}

// Plan checks a configuration and fills in its defaults. It touches no file.
func (s *Spec) Plan(c Config) (p *Plan, err error) {
	p = &Plan{spec: s, Params: map[string]ParamConfig{}}
	if err = p.planParams(c.Params); err != nil {
		return nil, err
	}
	if p.Inputs, err = p.planFiles("inputs", s.Inputs, c.Inputs); err != nil {
		return nil, err
	}
	if p.Outputs, err = p.planFiles("outputs", s.Outputs, c.Outputs); err != nil {
		return nil, err
	}
	for i, output := range p.Outputs {
		for _, other := range slices.Concat(p.Inputs, p.Outputs[:i]) {
			if absolute(output.Path) == absolute(other.Path) {
				return nil, fmt.Errorf("outputs.%s and %s are both %s; give each output a file of its own", output.Name, other.Name, output.Path)
			}
		}
	}
	return p, nil
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func checkNames[T any](section string, given map[string]T, known []string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s.%s is not in the specification; give %s", section, name, choices(known))
		}
	}
	return nil
}

func (p *Plan) planParams(given map[string]ParamConfig) error {
	var names []string
	for _, param := range p.spec.params {
		value := param.otherwise
		if asked := given[param.name].Value; asked != nil {
			var ok bool
			if value, ok = param.accept(asked); !ok {
				return fmt.Errorf("params.%s is %s; give %s", param.name, describe(asked), param.allowed())
			}
		}
		names, p.Params[param.name] = append(names, param.name), ParamConfig{value}
	}
	return checkNames("params", given, names)
}

func (p *Plan) planFiles(section string, files []File, given map[string]FileConfig) (enabled []File, _ error) {
	if err := checkNames(section, given, fileNames(files)); err != nil {
		return nil, err
	}
	for _, file := range files {
		c, place := given[file.Name], section+"."+file.Name
		on, err := isEnabled(place, file.Status, c.Enabled)
		switch {
		case err != nil:
			return nil, err
		case !on:
			continue
		case c.Value == "" && file.Status == required:
			return nil, fmt.Errorf("%s has no value; give %s=FILE", place, file.Name)
		case c.Value == "":
			return nil, fmt.Errorf("%s is enabled but has no value; give %s=FILE, or %[2]s= to disable it", place, file.Name)
		}
		stage, steps, misplaced := ".pre", c.Pre, c.Post
		if section == "outputs" {
			stage, steps, misplaced = ".post", c.Post, c.Pre
		}
		if len(misplaced) > 0 {
			return nil, fmt.Errorf("%s has steps under the wrong key; give an input pre, and an output post", place)
		}
		if file.transforms, err = p.planProcessing(place+stage, file.steps, steps); err != nil {
			return nil, err
		}
		file.Path, file.segments = c.Value, &segments{}
		enabled = append(enabled, file)
	}
	return enabled, nil
}

func isEnabled(place, status string, asked *bool) (bool, error) {
	switch {
	case asked == nil:
		return status != optional, nil
	case !*asked && status == required:
		return false, fmt.Errorf("%s is required, and cannot be disabled", place)
	}
	return *asked, nil
}

// FileMap gives the path by which the model knows each enabled file, if they are in a folder.
//
// Seam: for package actors.
func (p *Plan) FileMap(folder string) map[string]string {
	paths := map[string]string{}
	for _, file := range slices.Concat(p.Inputs, p.Outputs) {
		paths[file.Name] = strings.TrimRight(folder, `/\`) + "/" + file.Name + file.Extension
	}
	return paths
}

// Flags is the model's arguments, with the paths of a [Plan.FileMap].
//
// Seam: for package actors.
func (p *Plan) Flags(fileMap map[string]string) []string {
	arguments := map[string][]string{}
	for _, file := range slices.Concat(p.Inputs, p.Outputs) {
		arguments[file.Name] = file.arguments(fileMap[file.Name])
	}
	for _, param := range p.spec.params {
		if value := p.Params[param.name].Value; param.kind != "bool" {
			arguments[param.name] = param.arguments(textOf(value))
		} else if value == true && param.flag != "" {
			arguments[param.name] = []string{param.flag}
		}
	}
	flags := []string{}
	for _, name := range p.spec.order {
		flags = append(flags, arguments[name]...)
	}
	return flags
}

func (m member) arguments(value string) []string {
	if m.flag == "" || strings.HasSuffix(m.flag, "=") {
		return []string{m.flag + value}
	}
	return []string{m.flag, value}
}
