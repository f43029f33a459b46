package shard

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"strings"
)

const (
	inherit = "auto"
	cleared = "none"
)

// Override changes the specs of the modules that it matches, or gives a module its first.
type Override struct {
	// Module is a full name, or a pattern in which * matches anything, dots too.
	// A pattern matches only modules that have a spec.
	Module string
	// Spec has the fields to replace, each as a whole. One that is nil or "" is inherited.
	// An empty map or list, or the name "none", clears the field.
	Spec Spec

	// relative is a field that a file gave as "auto" or "none", which needs a spec to refer to.
	relative string
}

func (p *Plan) override(o Override) {
	if strings.Contains(o.Module, "*") {
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(o.Module, "?")), `\*`, ".*") + "$")
		matched := false
		for _, b := range p.boundaries() {
			if pattern.MatchString(b.name) {
				matched = true
				p.merge(b, o.Spec.clone())
			}
		}
		if !matched {
			p.warn("override %s matches no boundary", o.Module)
		}
		return
	}
	m := p.module[o.Module]
	if m == nil {
		refuse(o.Module, "override", "the model has no such module")
	}
	if m.boundary == nil {
		o.checkSelfContained()
		m.boundary = &boundary{member: m}
	}
	p.merge(m.boundary, o.Spec.clone())
}

func (o *Override) checkSelfContained() {
	if o.relative != "" {
		refuse(o.Module, o.relative, "%q and %q need a spec to change, and the module has none", inherit, cleared)
	}
	for _, field := range o.Spec.contract() {
		if *field != nil {
			return
		}
	}
	refuse(o.Module, "override", "the module has no spec, so give it params, in_src, in_dst, out_src or out_dst")
}

func (p *Plan) merge(b *boundary, change Spec) {
	s := &b.spec
	for _, name := range sortedKeys(s.Params) {
		if _, kept := change.Params[name]; !kept && change.Params != nil {
			p.warn("%s: params: the override drops %s", b.name, name)
			delete(s.SpecialHandlers, name)
		}
	}
	for name, field := range change.contract() {
		if *field != nil {
			*s.contract()[name] = *field
		}
	}
	for name, word := range change.words() {
		if *word == cleared {
			*s.words()[name] = ""
		} else if *word != "" && *word != inherit {
			*s.words()[name] = *word
		}
	}
	if change.SpecialHandlers != nil {
		s.SpecialHandlers = change.SpecialHandlers
	}
	if change.OutNames != nil {
		s.OutNames = change.OutNames
	}
	if change.TPDivideAttrs != nil {
		s.TPDivideAttrs = change.TPDivideAttrs
	}
	if change.IsBoundary != nil {
		s.IsBoundary = change.IsBoundary
	}
	if change.RegionDispatch != nil {
		s.RegionDispatch = change.RegionDispatch
	}
}

// ParseOverrides reads a JSON object from modules or patterns to fields of a [Spec], in
// order. Any field may be "auto", which inherits it, or "none", which clears it.
//
//	{"*.mlp": {"out_dst": {"output": {"tp": "replicate"}}, "tp_divide_attrs": "none"}}
func ParseOverrides(text []byte) ([]Override, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, errors.New(`overrides are a JSON object from modules to specs, such as {"*.mlp": {"params": …}}`)
	}
	var overrides []Override
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("overrides: byte %d: %w", decoder.InputOffset(), err)
		}
		o := Override{Module: fmt.Sprint(key)}
		var fields map[string]json.RawMessage
		if err := decoder.Decode(&fields); err != nil {
			return nil, wrong(o.Module, "override", "it is not a JSON object of fields: %w", err)
		}
		for _, name := range sortedKeys(fields) {
			if err := o.decode(name, fields[name]); err != nil {
				return nil, wrong(o.Module, name, "%w", err)
			}
		}
		overrides = append(overrides, o)
	}
	_, unclosed := decoder.Token()
	if _, after := decoder.Token(); unclosed != nil || !errors.Is(after, io.EOF) {
		return nil, fmt.Errorf("overrides: byte %d: the text should end with the object's closing brace", decoder.InputOffset())
	}
	return overrides, nil
}

// decode reads one field.
func (o *Override) decode(name string, value json.RawMessage) error {
	empty := map[string]string{
		"special_handlers": "{}", "out_names": "[]", "tp_divide_attrs": "[]", "is_boundary": "true", "region_dispatch": "null",
	}
	for field := range maps.Keys(o.Spec.contract()) {
		empty[field] = "{}"
	}
	for field := range maps.Keys(o.Spec.words()) {
		empty[field] = `"` + cleared + `"`
	}
	if empty[name] == "" {
		return fmt.Errorf("a spec has no such field, only %s", strings.Join(sortedKeys(empty), ", "))
	}
	switch string(value) {
	case `"` + inherit + `"`:
		o.relative = name
		return nil
	case `"` + cleared + `"`:
		o.relative, value = name, json.RawMessage(empty[name])
	}
	err := json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", name, value), &o.Spec)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if o.Spec.contract()[name] != nil {
			return errors.New(`write a layout for each name, as in {"name": {"tp": "shard(0)"}}`)
		}
		return fmt.Errorf("a JSON %s does not belong there", mismatch.Value)
	}
	return err
}
