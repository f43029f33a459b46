package zarr

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// A bucket has no rename, so an array is whole exactly while it has metadata. A new array's chunks go straight to their
// place, and its metadata follows. One that replaces another is first staged whole among the drafts. Then the old
// metadata goes, the store copies the chunks, and the new metadata comes: steps that any later save can do again.

// bucketOutput is an array that is being written to a bucket.
type bucketOutput struct {
	ctx   context.Context
	final Prefix
	lease *lease
	// scratch has the chunks that are put together on disk, and the metadata.
	scratch *disk.Draft
	writer  *Writer
	// staged is the array's folder among the drafts, or empty if it replaces none.
	staged    string
	published bool
}

// CreateAt checks a request, and starts its array in a bucket. It first finishes, or clears away, what a killed save has left there.
func CreateAt(ctx context.Context, at remote.Location, r Request) (_ *Output, err error) {
	if err := at.CheckWritable(); err != nil {
		return nil, err
	}
	place, err := r.locate(Prefix{at, &visit{ctx: ctx}})
	if err != nil {
		return nil, err
	}
	o := &bucketOutput{ctx: ctx, final: place.final.(Prefix)}
	if o.scratch, err = disk.NewDirDraft(filepath.Join(disk.TempDir(), rand.Text()), false); err != nil {
		return nil, err
	}
	if err := o.start(&r, place); err != nil {
		o.discard()
		return nil, err
	}
	return &Output{Writer: o.writer, Publish: o.publish, Discard: o.discard}, nil
}

func (o *bucketOutput) start(r *Request, place placement) (err error) {
	// Folders are only prefixes, so the groups must exist before anything is below them.
	if err := makeGroups(place.groups, cmp.Or(r.Version, 3)); err != nil {
		return err
	}
	if o.lease, err = takeLease(o.ctx, o.final.at, o.scratch.Token()); err != nil {
		return err
	}
	o.final.forget()
	if err := o.recover(); err != nil {
		return err
	}
	old, labels, err := r.succeed(place)
	if err != nil {
		return err
	}
	if o.writer, err = r.start(o.scratch.Name(), labels); err != nil {
		return err
	}
	to, keys := o.final.at, o.writer.keying
	if old != nil {
		o.staged = rand.Text()
		if to = to.Child(drafts + o.staged); keys.read(old.document) != nil {
			return errors.New("the array there names its chunks in a way that is not supported; remove it, or choose another name")
		}
	}
	o.writer.bucket = &uploader{ctx: o.ctx, to: to, lease: o.lease}
	return o.lease.amend(o.ctx, func(c *claim) { c.Keyings = append(c.Keyings, keys) })
}

// recover leaves the folder with a whole array, or with nothing of one. The drafts stay, since the new array may be computed from them.
func (o *bucketOutput) recover() error {
	c, _ := o.lease.current()
	if c.Staged == "" && c.Keyings == nil {
		return nil
	}
	exists, err := IsNode(o.final)
	switch {
	case err != nil:
	case exists:
		err = o.catalogue(catalogues.enter)
	case c.Staged != "":
		err = o.install(c)
	default:
		err = o.removeChunks(o.ctx, c)
	}
	if err != nil {
		return fmt.Errorf("cannot finish an earlier save: %w", err)
	}
	o.final.forget()
	return o.lease.amend(o.ctx, func(c *claim) { c.Staged, c.Keyings = "", nil })
}

func (o *bucketOutput) catalogue(change func(catalogues) error) error {
	o.final.forget()
	all, err := cataloguesAbove(o.final)
	if err != nil {
		return err
	}
	return change(all)
}

func namesIn(ctx context.Context, folder remote.Location) (names []string, _ error) {
	err := folder.List(ctx, true, func(e remote.Entry) bool {
		names = append(names, e.Key)
		return true
	})
	return names, err
}

func (c claim) covers(name string) bool {
	return name == attributesV2 || slices.ContainsFunc(c.Keyings, func(k keying) bool { return k.isKey(name, false) })
}

// removeChunks clears a folder that has no metadata of all that a claim covers, but for some names, which are in order.
func (o *bucketOutput) removeChunks(ctx context.Context, c claim, kept ...string) error {
	names, err := namesIn(ctx, o.final.at)
	if err = cmp.Or(err, o.lease.hold(ctx)); err != nil {
		return err
	}
	return o.final.at.Delete(ctx, slices.DeleteFunc(names, func(name string) bool {
		_, stays := slices.BinarySearch(kept, name)
		return stays || !c.covers(name)
	})...)
}

// install puts the staged array in the place of whatever is there.
func (o *bucketOutput) install(c claim) error {
	staged := o.final.child(drafts + c.Staged)
	names, err := namesIn(o.ctx, staged.at)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(names, IsMetadata) {
		return fmt.Errorf("its staged copy, %s, is gone; remove the array", staged)
	}
	slices.Sort(names)
	names = slices.DeleteFunc(names, IsMetadata)
	if err := o.catalogue(catalogues.withdraw); err != nil {
		return err
	}
	if err := o.lease.hold(o.ctx); err != nil {
		return err
	}
	if err := o.final.at.Delete(o.ctx, nodeV3, arrayV2); err != nil {
		return err
	}
	if err := o.removeChunks(o.ctx, c, names...); err != nil {
		return err
	}
	if err := remote.Each(o.ctx, slices.Values(names), func(ctx context.Context, name string) error {
		if err := o.lease.hold(ctx); err != nil {
			return err
		}
		return o.final.at.Child(name).CopyFrom(ctx, staged.at.Child(name))
	}); err != nil {
		return err
	}
	if err := o.putMetadata(o.final.at, staged, nodeV3, arrayV2); err != nil {
		return err
	}
	return o.catalogue(catalogues.enter)
}

// putMetadata copies those of the files that a folder has, in order.
func (o *bucketOutput) putMetadata(to remote.Location, from Folder, names ...string) error {
	for _, name := range names {
		text, err := from.Read(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err = cmp.Or(err, o.lease.hold(o.ctx)); err == nil {
			err = to.Child(name).Put(o.ctx, text, remote.Terms{Save: rand.Text()})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *bucketOutput) publish() error {
	defer o.discard()
	if err := o.writer.Finish(); err != nil {
		return err
	}
	if o.staged == "" {
		if err := o.catalogue(catalogues.withdraw); err != nil {
			return err
		}
	}
	if err := o.putMetadata(o.writer.bucket.to, Directory(o.scratch.Name()), attributesV2, nodeV3, arrayV2); err != nil {
		return err
	}
	var err error
	if o.staged == "" {
		err = o.catalogue(catalogues.enter)
	} else if err = o.lease.amend(o.ctx, func(c *claim) { c.Staged = o.staged }); err == nil {
		c, _ := o.lease.current()
		if err = o.install(c); err != nil {
			err = fmt.Errorf("%w; nothing is lost: troupe still loads one whole version, and the next save puts that in place", err)
		}
	}
	o.published = err == nil
	return err
}

// discard removes all that no later save will need. What it cannot remove, that does.
func (o *bucketOutput) discard() {
	defer o.scratch.Discard()
	if o.lease == nil {
		return
	}
	o.lease.stop()
	ctx, stop := remote.Tidying(o.ctx)
	defer stop()
	o.final.visit = &visit{ctx: ctx}
	switch err := o.tidy(ctx); {
	case errors.Is(err, errRival) && o.staged != "":
		_ = removeFolder(ctx, o.final.at.Child(drafts+o.staged))
	case err != nil:
		_ = o.lease.amend(ctx, func(c *claim) { c.Owner = "" })
	}
}

func (o *bucketOutput) tidy(ctx context.Context) error {
	if !o.published {
		// A request that seemed to fail may have been done, so only the store knows how things stand.
		if err := o.lease.amend(ctx, func(*claim) {}); err != nil {
			return err
		}
		c, _ := o.lease.current()
		exists, err := IsNode(o.final)
		switch {
		case err != nil:
		case c.Staged != "" && !exists:
			err = errors.New("only the staged array is whole")
		case exists:
			err = o.catalogue(catalogues.enter)
		case c.Keyings != nil:
			err = o.removeChunks(ctx, c)
		}
		if err != nil {
			return err
		}
	}
	if err := o.lease.hold(ctx); err != nil {
		return err
	}
	return removeFolder(ctx, o.final.at.Child(drafts))
}

// removeFolder takes the metadata first, so that nothing looks whole that is not, and the claim last.
func removeFolder(ctx context.Context, folder remote.Location) error {
	names, err := namesIn(ctx, folder)
	var turns [3][]string
	for _, name := range names {
		turn := 1
		if IsMetadata(path.Base(name)) {
			turn = 0
		} else if drafts+name == claimFile {
			turn = 2
		}
		turns[turn] = append(turns[turn], name)
	}
	for _, names := range turns {
		if err == nil {
			err = folder.Delete(ctx, names...)
		}
	}
	return err
}

// An uploader sends an array's chunks to a folder of a bucket.
type uploader struct {
	ctx   context.Context
	to    remote.Location
	lease *lease
	sent  sync.Map
}

// eachChunk visits chunks of a size side by side.
func (u *uploader) eachChunk(size int64) func([]int, part, func([]int, part) error) error {
	return func(chunk []int, whole part, visit func([]int, part) error) error {
		return remote.Each(u.ctx, piecesOf(chunk, whole), func(ctx context.Context, c chunkPiece) error {
			return remote.InRoom(ctx, 2*size, func() error { return visit(c.index, c.piece) })
		})
	}
}

func (u *uploader) put(key string, data []byte) error {
	err := u.lease.hold(u.ctx)
	if err == nil {
		err = u.to.Child(key).Put(u.ctx, data, remote.Terms{})
	}
	if err == nil {
		u.sent.Store(key, nil)
	}
	return inChunk(key, err)
}

func (u *uploader) has(key string) bool {
	_, sent := u.sent.Load(key)
	return sent
}
