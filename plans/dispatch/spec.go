package dispatch

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// A Spec describes a model. It must not be changed, and is then safe for concurrent use.
type Spec struct {
	ID, Name, Version string
	// Image refers to the model's container image, by tag or by digest.
	Image string
	// DataPath is the folder of the model's files inside its container.
	DataPath string
	// Inputs and Outputs are in the order of the specification.
	Inputs, Outputs []File

	description string
	params      []param
	// order has every name, in the order of the arguments.
	order    []string
	document *object
}

// A member is an input, an output or a parameter.
type member struct{ title, description, flag string }

// maxSpecBytes keeps a scan that is given in place of a specification out of memory.
const maxSpecBytes = 16 << 20

// LoadSpec is [ParseSpec] of a file.
func LoadSpec(path string) (*Spec, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the specification: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSpecBytes))
	if err != nil {
		return nil, fmt.Errorf("cannot read the specification: %w", err)
	}
	spec, err := ParseSpec(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return spec, nil
}

// ParseSpec reads one of ABLInfer's specifications, of versions 1.0 to 1.3, or one of DeepInfer's.
func ParseSpec(text []byte) (*Spec, error) {
	f, err := parseFields(text)
	if err != nil {
		return nil, err
	}
	f = upgrade(f)
	s := &Spec{
		ID: f.text("id"), Name: f.text("name"), Version: f.text("version"),
		description: f.textOr("description", ""), document: f.object,
	}
	if !isIdentifier(s.ID) {
		f.refuse("id", identifierRule)
	}
	f.oneOf("type", "docker")
	for _, key := range []string{"organ", "task", "status", "modality"} {
		f.text(key)
	}
	f.setDefault("maintainers", []any{})
	s.readDocker(f.child("docker"))
	s.readMembers(f)
	if *f.mistake != nil {
		return nil, *f.mistake
	}
	return s, nil
}

func (s *Spec) readDocker(f fields) {
	if s.Image = f.text("image_name"); s.Image == "" {
		f.refuse("image_name", "the name of an image")
	}
	if tag := f.text("image_tag"); strings.Contains(tag, ":") {
		s.Image += "@" + tag
	} else if tag != "" {
		s.Image += ":" + tag
	}
	if s.DataPath = f.text("data_path"); !strings.HasPrefix(s.DataPath, "/") {
		f.refuse("data_path", `an absolute path, such as "/data"`)
	}
}

func (s *Spec) readMembers(f fields) {
	inputs, params, outputs := f.child("inputs"), f.filled("params"), f.child("outputs")
	s.Inputs = each(inputs, func(f fields, name string) File { return readFile(f.child(name), name, "pre", inputs.keys) })
	s.params = each(params, readParam)
	s.Outputs = each(outputs, func(f fields, name string) File { return readFile(f.child(name), name, "post", inputs.keys) })

	var names []string
	var positional string
	for _, section := range []fields{inputs, params, outputs} {
		for _, name := range section.keys {
			if !isIdentifier(name) {
				section.fail(name, "is not a name; use %s", identifierRule)
			} else if slices.Contains(names, name) {
				section.fail(name, "has the name of another input, output or parameter; rename one")
			}
			if names = append(names, name); section.child(name).text("flag") == "" {
				positional = cmp.Or(positional, name)
			}
		}
	}
	slices.Sort(names)
	switch s.order = each(f.list("order"), fields.text); {
	case s.order == nil && positional != "":
		f.fail("order", "is missing, and %s has no flag; list all the names in the order of the arguments", positional)
	case s.order == nil:
		f.remove("order")
		s.order = names
	case !slices.Equal(slices.Sorted(slices.Values(s.order)), names):
		f.fail("order", "is %q; list each of %q once", s.order, names)
	}
}

func readMember(f fields) member {
	return member{title: f.text("name"), description: f.text("description"), flag: f.text("flag")}
}

// MarshalJSON gives the specification in version 1.3, with its defaults filled in and its keys in their order.
func (s *Spec) MarshalJSON() ([]byte, error) { return s.document.MarshalJSON() }

// WithoutProcessing is the model with no pre- or post-processing, as a server runs it.
func (s *Spec) WithoutProcessing() *Spec {
	bare := *s
	bare.Inputs, bare.Outputs = slices.Clone(s.Inputs), slices.Clone(s.Outputs)
	for _, files := range [][]File{bare.Inputs, bare.Outputs} {
		for i := range files {
			files[i].steps = nil
		}
	}
	return &bare
}
