package zarr

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

// A catalogue is a group's consolidated metadata: a copy of all that is below it, which readers trust over the members' own.
type catalogue struct {
	group   Folder
	file    string
	version int
	entries object
	// key leads from the group to an array that is being saved.
	key string
}

// catalogueOf is nil if the folder has none.
func catalogueOf(group Folder) (c *catalogue, err error) {
	c = &catalogue{group: group, file: consolidatedV2}
	if c.version, err = groupVersion(group); err != nil || c.version == 0 {
		return nil, err
	}
	if c.version == 3 {
		c.file = nodeV3
	}
	whole, err := reader(group.Read).object(c.file)
	if c.entries = c.entriesIn(whole); c.entries == nil {
		return nil, err
	}
	return c, nil
}

func (c *catalogue) entriesIn(whole object) object {
	if c.version == 3 {
		whole, _ = whole["consolidated_metadata"].(object)
	}
	entries, _ := whole["metadata"].(object)
	return entries
}

type catalogues []*catalogue

// cataloguesAbove reads those of the groups that hold a folder, which may not exist yet.
func cataloguesAbove(f Folder) (found catalogues, _ error) {
	for key, group := f.Name(), f.Parent(); group != nil; key, group = group.Name()+"/"+key, group.Parent() {
		if version, err := groupVersion(group); err != nil || version == 0 {
			return found, err
		}
		c, err := catalogueOf(group)
		if c != nil {
			c.key, found = key, append(found, c)
			err = c.explain(group.(site).checkWritable(c.file))
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (c *catalogue) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.group.Child(c.file), err)
}

// entryFor is the name under which the catalogue has one of a member's documents.
func (c *catalogue) entryFor(key, document string) string {
	if c.version == 3 {
		return key
	}
	return path.Join(key, document)
}

// edit changes the entries as they are now, and writes them if that says so.
func (c *catalogue) edit(change func(entries object) bool) error {
	return c.explain(c.group.(site).update(c.file, func(whole object) object {
		if entries := c.entriesIn(whole); entries == nil || !change(entries) {
			return nil
		}
		return whole
	}))
}

// withdraw takes the array out, so that a kill before [catalogues.enter] cannot leave new chunks under old metadata.
func (all catalogues) withdraw() (err error) {
	for _, c := range all {
		err = errors.Join(err, c.edit(func(entries object) bool {
			before := len(entries)
			delete(entries, c.entryFor(c.key, arrayV2))
			delete(entries, c.entryFor(c.key, attributesV2))
			return len(entries) < before
		}))
	}
	return err
}

// enter copies in the metadata of the array, and of the groups on the way to it that are new.
func (all catalogues) enter() (err error) {
	for _, c := range all {
		err = errors.Join(err, c.enter())
	}
	return err
}

func (c *catalogue) enter() error {
	found := object{}
	for key := c.key; key != ""; key = key[:max(strings.LastIndexByte(key, '/'), 0)] {
		for _, name := range map[int][]string{2: {arrayV2, groupV2, attributesV2}, 3: {nodeV3}}[c.version] {
			o, err := reader(c.group.Child(key).Read).object(name)
			if err != nil {
				return err
			}
			if o != nil {
				found[c.entryFor(key, name)] = o
			}
		}
	}
	return c.edit(func(entries object) bool {
		before := len(entries)
		for entry, o := range found {
			if entries[entry] == nil {
				entries[entry] = o
			}
		}
		return len(entries) > before
	})
}
