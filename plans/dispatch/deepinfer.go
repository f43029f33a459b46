package dispatch

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// cIntegers has the range of each of DeepInfer's integer types.
var cIntegers = map[string][2]json.Number{
	"int8_t":       {"-128", "127"},
	"uint8_t":      {"0", "255"},
	"int16_t":      {"-32768", "32767"},
	"uint16_t":     {"0", "65535"},
	"int32_t":      int32Range,
	"int":          int32Range,
	"uint32_t":     {"0", "4294967295"},
	"unsigned int": {"0", "4294967295"},
	"int64_t":      {"-9223372036854775808", "9223372036854775807"},
	"uint64_t":     {"0", "18446744073709551615"},
}

// fromDeepInfer rewrites a DeepInfer file as a specification of version 1.0.
func fromDeepInfer(old fields) fields {
	if !old.has("members") {
		old.fail("json_version", "is missing, and so are the members of a DeepInfer file; give one or the other")
	}
	spec := fields{newObject("json_version", "1.0", "type", "docker", "name", old.text("name")), "", old.mistake}
	for _, key := range []string{"organ", "task", "status", "modality", "version", "website", "citation"} {
		old.setDefault(key, "")
		spec.set(key, old.word(key))
	}
	spec.set("description", cmp.Or(old.textOr("detaileddescription", ""), old.textOr("briefdescription", "")))
	if maintainers, ok := old.values["maintainers"].([]any); ok {
		spec.set("maintainers", maintainers)
	}
	docker := old.child("docker")
	spec.set("docker", newObject(
		"image_name", docker.text("dockerhub_repository"), "image_tag", docker.textOr("digest", ""),
		"data_path", old.textOr("data_path", "/home/deepinfer/data")))

	sections := map[string]fields{"input": spec.filled("inputs"), "parameter": spec.filled("params"), "output": spec.filled("outputs")}
	for _, member := range each(old.list("members"), fields.child) {
		name, role := member.text("name"), "parameter"
		if kind := member.text("type"); kind != "bool" && kind != "int" {
			role = member.oneOf("iotype", "input", "output", "parameter")
		}
		entry := newObject("name", spaced(name), "description", member.textOr("detaileddescriptionSet", ""), "flag", "--"+name)
		if role == "parameter" {
			deepInferParam(member, entry)
		} else {
			deepInferFile(member, entry)
		}
		if section, ok := sections[role]; ok {
			if section.has(name) {
				member.refuse("name", "a name that no other member has")
			}
			section.set(name, entry)
		}
	}
	if model := old.textOr("model_name", ""); model != "" {
		nameModel(sections["parameter"], model)
	}
	return spec
}

// nameModel says which of an image's models is meant. As a parameter, it reaches a server's clients too.
func nameModel(params fields, model string) {
	const name = "ModelName"
	if params.has(name) {
		params.child(name).set("default", model)
		return
	}
	params.set(name, newObject("name", spaced(name), "description", "Which of the image's models runs.", "flag", "--"+name,
		"type", "enum", "enum", []any{model}, "default", model))
}

func deepInferFile(member fields, entry *object) {
	kind := member.oneOf("type", "volume", pointList)
	if entry.set("type", kind); kind == pointList {
		entry.set("extension", ".fcsv")
		return
	}
	entry.set("extension", ".nrrd")
	entry.set("labelmap", member.textOr("voltype", "") == "LabelMap")
}

func deepInferParam(member fields, entry *object) {
	kind := member.oneOf("type", append(slices.Sorted(maps.Keys(cIntegers)), "float", "double", "bool", "string", "enum")...)
	var otherwise any
	switch kind {
	case "float", "double":
		kind, otherwise = "float", json.Number("0")
	case "bool":
		otherwise = false
	case "string":
		otherwise = ""
	case "enum":
		values := member.list("enum")
		entry.set("enum", member.values["enum"])
		otherwise = values.values["[0]"]
	default:
		entry.set("min", cIntegers[kind][0])
		entry.set("max", cIntegers[kind][1])
		kind, otherwise = "int", json.Number("0")
	}
	member.setDefault("default", otherwise)
	if literal, ok := member.values["default"].(string); ok && (kind == "int" || kind == "float") {
		member.set("default", strings.TrimRight(literal, "uUlLfF")) // C's suffixes
	}
	entry.set("type", kind)
	entry.set("default", member.values["default"])
}

// spaced turns "InputT1Volume" into "Input T1 Volume".
func spaced(name string) string {
	var words strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			words.WriteByte(' ')
		}
		words.WriteRune(r)
	}
	return words.String()
}
