package models

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/plans/models/internal/tokenizer"
)

// tokenizerChoice is the class that transformers takes for a family if the folder names none, or always.
// The empty class follows tokenizer.json.
type tokenizerChoice struct {
	class  string
	always bool
}

// namedTokens are in the order in which transformers adds them.
var namedTokens = []string{"bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"}

func readTokenizer(dir string, model config, choice tokenizerChoice) (*tokenizer.Tokenizer, error) {
	path := filepath.Join(dir, "tokenizer.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; give token ids in place of text", dir, ErrNoTokenizer)
	} else if err != nil {
		return nil, err
	}
	settings, err := readTokenizerSettings(dir, model, choice)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", dir, err)
	}
	t, err := tokenizer.Parse(text, settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func readTokenizerSettings(dir string, model config, choice tokenizerChoice) (s tokenizer.Settings, err error) {
	c, err := readConfig(dir, "tokenizer_config.json", true)
	if err != nil {
		return s, err
	}
	s = tokenizer.Settings{
		Class: choice.classFor(c, model), AddPrefixSpace: setting[*bool](c, "add_prefix_space", nil), Legacy: setting(c, "legacy", false),
		SplitSpecial: setting(c, "split_special_tokens", false), Complete: c.has("added_tokens_decoder"),
	}
	if setting(c, "fix_mistral_regex", false) {
		c.unsupported("fix_mistral_regex", "put the mended pattern in tokenizer.json")
	}
	for id, token := range setting[map[int]tokenizer.AddedToken](c, "added_tokens_decoder", nil) {
		token.ID = id
		s.Added = append(s.Added, token)
	}
	holders, older := []config{c}, config{err: c.err}
	if !s.Complete { // Older folders spread the same over two more files.
		special, specialErr := readConfig(dir, "special_tokens_map.json", true)
		if older, err = readConfig(dir, "added_tokens.json", true); err != nil || specialErr != nil {
			return s, errors.Join(specialErr, err)
		}
		holders = append(holders, special)
	}
	s.Special, s.Named = specialTokens(tokenizer.Classes[s.Class].Tokens, holders)
	for content := range older.fields {
		special := slices.ContainsFunc(s.Special, func(t tokenizer.AddedToken) bool { return t.Content == content })
		s.Added = append(s.Added, tokenizer.AddedToken{ID: setting(older, content, 0), Content: content, Special: special, Normalized: !special})
	}
	return s, cmp.Or(*c.err, *holders[len(holders)-1].err, *older.err)
}

func (choice tokenizerChoice) classFor(c, model config) string {
	const key, instead = "tokenizer_class", "give token ids, or name PreTrainedTokenizerFast to follow tokenizer.json"
	if choice.always {
		return choice.class
	}
	if c.has("auto_map") {
		c.unsupported("auto_map", "troupe runs no Python from a folder; remove the key to use the tokenizer_class")
	}
	if !c.has(key) {
		c = config{name: model.name, fields: model.fields, err: c.err}
	}
	class := strings.TrimSuffix(setting(c, key, choice.class), "Fast")
	if _, known := tokenizer.Classes[class]; known {
		return class
	}
	if !slices.Contains([]string{"", "PreTrainedTokenizer", "TokenizersBackend", "PythonBackend"}, class) {
		c.unsupported(key, instead)
	}
	return ""
}

// specialTokens lists those that settings name. Later settings have the last word.
func specialTokens(defaults map[string]string, holders []config) (tokens []tokenizer.AddedToken, spellings map[string]string) {
	named := map[string]tokenizer.AddedToken{}
	for key, content := range defaults {
		named[key] = tokenizer.AddedToken{Content: content}
	}
	var extra []tokenizer.AddedToken
	for _, c := range holders {
		for key, value := range c.fields {
			switch {
			case slices.Contains(namedTokens, key) || strings.HasSuffix(key, "_token") && value[0] == '"':
				named[key] = setting(c, key, tokenizer.AddedToken{})
			case key == "extra_special_tokens" && value[0] == '{':
				maps.Copy(named, setting[map[string]tokenizer.AddedToken](c, key, nil))
			}
		}
		for _, key := range []string{"extra_special_tokens", "additional_special_tokens"} {
			if c.has(key) && c.fields[key][0] == '[' {
				extra = append(extra, list[tokenizer.AddedToken](c, key)...)
			}
		}
	}
	for _, key := range slices.Concat(namedTokens, slices.Sorted(maps.Keys(named))) {
		tokens = append(tokens, named[key])
	}
	spellings = map[string]string{}
	for key, token := range named {
		if token.Content != "" {
			spellings[key] = token.Content
		}
	}
	return append(tokens, extra...), spellings
}

// Encode gives a text's ids, with any that the tokenizer puts around every text.
func (m *Model) Encode(text string) ([]int, error) {
	t, err := m.tokenizer()
	if err != nil {
		return nil, err
	}
	return t.Encode(text)
}

// Decode gives the text of ids, without special tokens.
func (m *Model) Decode(ids []int) (string, error) { return m.decode(ids, false) }

// Spell gives the text of ids, with special tokens.
//
// Seam: for package actors/generate.
func (m *Model) Spell(ids []int) (string, error) { return m.decode(ids, true) }

func (m *Model) decode(ids []int, special bool) (string, error) {
	t, err := m.tokenizer()
	if err != nil {
		return "", err
	}
	return t.Decode(ids, special), nil
}
