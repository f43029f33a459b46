package zarr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// Prefix is a [Folder] in a store. Those that come from one [NewPrefix] read each file once.
type Prefix struct {
	at    remote.Location
	visit *visit
}

// A visit is one opening or saving of an array.
type visit struct {
	ctx context.Context
	// A reader finds an array whose save was cut short where that had staged it.
	reading bool
	files   sync.Map // of func() smallFile, by URL
}

type smallFile struct {
	remote.Object
	text []byte
	err  error
}

// NewPrefix is a folder to read. The context governs the requests for metadata.
func NewPrefix(ctx context.Context, at remote.Location) Prefix {
	return Prefix{at, &visit{ctx: ctx, reading: true}}
}

func (p Prefix) String() string           { return p.at.String() }
func (p Prefix) Name() string             { return p.at.Name() }
func (p Prefix) Child(name string) Folder { return p.child(name) }
func (p Prefix) child(name string) Prefix { return Prefix{p.at.Child(name), p.visit} }

func (p Prefix) Parent() Folder {
	if parent, ok := p.at.Parent(); ok {
		return Prefix{parent, p.visit}
	}
	return nil
}

func fetchSmall(ctx context.Context, at remote.Location) (f smallFile) {
	data, info, err := at.Read(ctx, remote.Range{}, maxMetadata)
	if f.Object, f.err = (remote.Object{At: at, Info: info}), err; err == nil {
		defer data.Return()
		f.text = bytes.Clone(data.Bytes)
	}
	return f
}

func (p Prefix) small(name string) smallFile {
	at := p.at.Child(name)
	fetch, _ := p.visit.files.LoadOrStore(at.String(), sync.OnceValue(func() smallFile { return fetchSmall(p.visit.ctx, at) }))
	return fetch.(func() smallFile)()
}

// forget has every file read again.
func (p Prefix) forget() { p.visit.files.Clear() }

// hasMetadata asks for every kind at once. Version 2's attributes must come later, or they could be an earlier array's.
func (p Prefix) hasMetadata() bool {
	names := []string{nodeV3, arrayV2, groupV2}
	var asking sync.WaitGroup
	for _, name := range names {
		asking.Go(func() { p.small(name) })
	}
	asking.Wait()
	return slices.ContainsFunc(names, func(name string) bool { return p.small(name).err == nil })
}

// settled is where the folder's node can be read.
func (p Prefix) settled() Prefix {
	if !p.hasMetadata() && p.visit.reading && errors.Is(p.small(nodeV3).err, fs.ErrNotExist) {
		if c, err := parseClaim(p.small(claimFile)); err == nil && c.Staged != "" {
			return p.child(drafts + c.Staged)
		}
	}
	return p
}

func (p Prefix) Read(name string) ([]byte, error) {
	p = p.settled()
	f := p.small(name)
	// A bucket that may not be listed denies that a key is absent.
	if IsMetadata(name) && errors.Is(f.err, fs.ErrPermission) && p.hasMetadata() {
		return nil, fs.ErrNotExist
	}
	return f.text, f.err
}

// Expect fetches the metadata of some of a group's members side by side, if they are in a store.
func Expect(group Folder, keys []string) {
	if p, far := group.(Prefix); far {
		_ = remote.Each(p.visit.ctx, slices.Values(keys), func(_ context.Context, key string) error {
			_, _ = predecessorAt(p.child(key)) // whoever needs it meets the error
			return nil
		})
	}
}

func (p Prefix) folders(most int) (names []string, _ error) {
	err := p.at.List(p.visit.ctx, false, func(e remote.Entry) bool {
		if name, isFolder := strings.CutSuffix(e.Key, "/"); isFolder && name != "" && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
		return most <= 0 || len(names) < most
	})
	return names, err
}

func (p Prefix) isVacant() (bool, error) {
	vacant := true
	err := p.at.List(p.visit.ctx, false, func(e remote.Entry) bool {
		vacant = e.Key == drafts
		return vacant
	})
	if err == nil && !vacant { // another save may just have made it a group
		p.forget()
	}
	return vacant, err
}

func (Prefix) checkWritable(string) error { return nil }

// update starts again if another program writes the file meanwhile.
func (p Prefix) update(name string, change func(object) object) error {
	defer p.forget()
	return replaceSmall(p.visit.ctx, p.at.Child(name), func(f smallFile) ([]byte, error) {
		old, err := reader(func(string) ([]byte, error) { return f.text, f.err }).object(name)
		if err != nil {
			return nil, err
		}
		if changed := change(old); changed != nil {
			return encodeObject(changed)
		}
		return nil, nil
	})
}

// replaceSmall writes what change makes of a file, unless that is nil, on the condition that the file is still the same.
func replaceSmall(ctx context.Context, at remote.Location, change func(smallFile) ([]byte, error)) error {
	const mostRaces = 100
	for range mostRaces {
		f := fetchSmall(ctx, at)
		text, err := change(f)
		if err != nil || text == nil {
			return err
		}
		if err = at.Put(ctx, text, remote.Terms{Replaces: f.ETag, Creates: f.err != nil}); !errors.Is(err, remote.ErrOvertaken) {
			return err
		}
	}
	return fmt.Errorf("%w, %d times", remote.ErrOvertaken, mostRaces)
}

// HasMembers reports whether there are folders in it, as in a group that has no metadata.
func (p Prefix) HasMembers() bool {
	names, _ := p.folders(1)
	return slices.ContainsFunc(names, func(name string) bool {
		isNode, _ := IsNode(p.child(name))
		return isNode
	})
}
