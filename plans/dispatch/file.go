package dispatch

import (
	"encoding/json"
	"strconv"
	"strings"
)

// The statuses of a file or a processing step.
const (
	required  = "required"
	suggested = "suggested"
	optional  = "optional"
)

// pointList is the type of DeepInfer's lists of points.
const pointList = "point_vec"

// A File is an input or an output of a model.
type File struct {
	// Name and Extension make up the name that the model knows the file by.
	Name, Extension string
	// Status is "required", "suggested" or "optional".
	Status string
	// Opaque files are not volumes, and pass as they are.
	Opaque bool
	// Master, if set, names the input that a segmentation belongs to.
	Master string
	// Path is where the user has the file, or wants it. Only a [Plan] sets it.
	Path string

	member
	kind  string
	steps []processing
	// transforms are the steps that a plan has enabled.
	transforms []namedTransform
	segments   *segments
}

// A processing is a pre- or post-processing step, as the specification has it.
type processing struct {
	name, status, operation, action string
	locked                          bool
	// targets are positions among the segments.
	targets []int
	params  map[string]string
}

// readFile reads a file whose processing has the key stage.
func readFile(f fields, name, stage string, inputs []string) File {
	file := File{
		Name: name, member: readMember(f), kind: f.oneOf("type", "volume", "segmentation", pointList),
		Extension: f.text("extension"), Status: f.oneOf("status", required, suggested, optional),
	}
	if e := file.Extension; e != "" && (e[0] != '.' || strings.ContainsAny(e, "/\\:\x00")) {
		f.refuse("extension", `an ending such as ".nii.gz"`)
	}
	if file.Opaque = file.kind == pointList; !file.Opaque {
		f.setDefault("labelmap", false)
		f.flag("labelmap")
	}
	if file.kind == "segmentation" {
		if f.textOr("master", "") != "" {
			file.Master = f.oneOf("master", inputs...)
		}
		each(f.filled("names"), fields.text)
		colours := f.filled("colours")
		for _, label := range colours.keys {
			fillColour(colours, label)
		}
	}
	f.setDefault(stage, []any{})
	if file.steps = each(f.list(stage), readProcessing); file.Opaque && file.steps != nil {
		f.fail(stage, "has steps, but only a volume can be processed; leave it empty")
	}
	return file
}

// fillColour checks a colour, and makes it opaque if it does not say.
func fillColour(colours fields, label string) {
	parts, _ := colours.values[label].([]any)
	valid := len(parts) == 3 || len(parts) == 4
	for _, part := range parts {
		number, _ := part.(json.Number)
		value, err := number.Float64()
		valid = valid && err == nil && value >= 0 && value <= 1
	}
	if !valid {
		colours.fail(label, "is not a colour; give 3 or 4 numbers from 0 to 1")
	} else if len(parts) == 3 {
		colours.set(label, append(parts, json.Number("1")))
	}
}

func readProcessing(list fields, index string) processing {
	f := list.child(index)
	f.text("description")
	f.setDefault("locked", false)
	p := processing{
		name: f.text("name"), status: f.oneOf("status", required, suggested, optional), locked: f.flag("locked"),
		operation: f.text("operation"), action: f.textOr("action", ""), targets: each(f.list("targets"), readPosition),
		params: map[string]string{},
	}
	for key, value := range f.filled("params").values {
		p.params[key] = textOf(value)
	}
	return p
}

func readPosition(f fields, key string) int {
	position, err := strconv.Atoi(textOf(f.values[key]))
	if err != nil || position < 0 {
		f.refuse(key, "a position among the segments, which is a whole number from 0")
	}
	return position
}

// textOf is a string itself, and the JSON of any other value.
func textOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, err := json.Marshal(value)
	if err != nil {
		return describe(value)
	}
	return string(text)
}
