package models

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/troupe-array/troupe/plans/models/internal/jinja"
)

// ErrNoTemplate means that the folder has no chat template, as is usual for a model that was not trained to chat.
var ErrNoTemplate = errors.New("the model has no chat template")

// Message is one turn of a chat. The usual roles are "system", "user" and "assistant".
type Message struct{ Role, Content string }

// EncodeChat gives the ids after which the model replies to some messages, as the folder's chat
// template lays them out. The template supplies any start token, so the tokenizer adds none.
func (m *Model) EncodeChat(messages []Message) ([]int, error) {
	template, err := m.template()
	if err != nil {
		return nil, err
	}
	t, err := m.tokenizer()
	if err != nil {
		return nil, err
	}
	list := make([]jinja.Value, len(messages))
	for i, message := range messages {
		list[i] = &jinja.Dict{Keys: []jinja.Value{"role", "content"}, Values: []jinja.Value{message.Role, message.Content}}
	}
	variables := map[string]jinja.Value{"messages": list, "add_generation_prompt": true, "tools": nil, "documents": nil}
	for name, token := range t.Named {
		variables[name] = token
	}
	text, err := template.Render(variables, time.Now())
	if err != nil {
		return nil, fmt.Errorf("the chat template fails: %w", err)
	}
	return t.EncodeBare(text)
}

// CanChat reports what would keep [Model.EncodeChat] from taking any messages.
//
// Seam: for package cli.
func (m *Model) CanChat() error {
	_, err := m.template()
	if err == nil {
		_, err = m.tokenizer()
	}
	return err
}

func readTemplate(dir string) (*jinja.Template, error) {
	source, err := templateSource(dir)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", dir, err)
	}
	template, err := jinja.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("model %s: the chat template cannot be read: %w", dir, err)
	}
	return template, nil
}

func templateSource(dir string) (string, error) {
	const key = "chat_template"
	if text, err := os.ReadFile(filepath.Join(dir, key+".jinja")); !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimPrefix(string(text), "\ufeff"), err
	}
	c, err := readConfig(dir, "tokenizer_config.json", true)
	if err != nil {
		return "", err
	}
	if c.has(key) && c.fields[key][0] != '[' {
		source := setting(c, key, "")
		return source, *c.err
	}
	for _, named := range setting[[]struct{ Name, Template string }](c, key, nil) {
		if named.Name == "default" {
			return named.Template, nil
		}
	}
	return "", fmt.Errorf("%w, in %s.jinja or tokenizer_config.json; use its instruction-tuned version, or continue plain text", ErrNoTemplate, key)
}
