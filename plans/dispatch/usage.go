package dispatch

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Usage lists the model's inputs, outputs and parameters, for people.
func (s *Spec) Usage() string {
	var text strings.Builder
	fmt.Fprintln(&text, oneLine(fmt.Sprintf("%s %s (%s)", s.Name, s.Version, s.Image)))
	if s.description != "" {
		fmt.Fprintln(&text, oneLine(s.description))
	}
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	row := func(name, format string, a ...any) {
		fmt.Fprintf(table, "  %s\t%s\n", name, oneLine(fmt.Sprintf(format, a...)))
	}
	files := func(heading, stage string, files []File) {
		fmt.Fprintf(table, "\n%s:\n", heading)
		for _, f := range files {
			row(f.Name+"=FILE", "%s: %s", f.title, f.description)
			row("", "%s, %s, %s", f.kind, f.Extension, f.Status)
			for _, step := range f.steps {
				row("", "%s: %s (%s)", stage, step.name, step.status)
			}
		}
	}
	files("Inputs", "before the model", s.Inputs)
	files("Outputs", "after the model", s.Outputs)
	if len(s.params) > 0 {
		fmt.Fprint(table, "\nParameters:\n")
	}
	for _, p := range s.params {
		row(p.name+"="+strings.ToUpper(p.kind), "%s: %s", p.title, p.description)
		row("", "%s (default: %s)", p.allowed(), describe(p.otherwise))
	}
	_ = table.Flush() // a Builder cannot fail
	return text.String()
}

// oneLine keeps a specification's text from breaking the table, or steering a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
