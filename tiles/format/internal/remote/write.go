package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"time"
)

// ErrOvertaken reports that an object was not as a write's [Terms] required.
var ErrOvertaken = errors.New("another program wrote it first")

// CheckWritable refuses a location that troupe can only read. The methods that write need it to have passed.
func (l Location) CheckWritable() error {
	if _, ok := l.backend.(Bucket); !ok {
		return errors.New("troupe only reads such URLs; save to s3:// or to a path")
	}
	return nil
}

func (l Location) write(ctx context.Context, try func(context.Context, Bucket) error) error {
	return l.request(ctx, func(ctx context.Context) error {
		// A write shows no progress while the system's buffers drain, or the store copies.
		return try(context.WithValue(ctx, patienceKey{}, 3*Patience(ctx)), l.backend.(Bucket))
	})
}

// Put writes an object in one request.
func (l Location) Put(ctx context.Context, data []byte, terms Terms) error {
	return l.put(ctx, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), terms)
}

func (l Location) put(ctx context.Context, contents *io.SectionReader, terms Terms) error {
	return l.write(ctx, func(ctx context.Context, b Bucket) error {
		return b.Put(ctx, l.key, io.NewSectionReader(contents, 0, contents.Size()), terms)
	})
}

// CopyFrom has the store copy another object of the same bucket.
func (l Location) CopyFrom(ctx context.Context, from Location) error {
	return l.write(ctx, func(ctx context.Context, b Bucket) error { return b.Copy(ctx, l.key, from.key) })
}

// Delete removes the objects of a folder that have these names, in any order.
func (l Location) Delete(ctx context.Context, names ...string) error {
	return Each(ctx, slices.Chunk(names, 1000), func(ctx context.Context, names []string) error {
		keys := make([]string, len(names))
		for i, name := range names {
			keys[i] = l.prefix() + name
		}
		return l.write(ctx, func(ctx context.Context, b Bucket) error { return b.Delete(ctx, keys) })
	})
}

// Tidying is a context for cleaning up after one that may have ended. It is then short, since somebody waits.
func Tidying(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() == nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
}

const mostParts = 10_000

// Upload writes an object of any size, which appears whole or not at all. It ends the unfinished uploads of killed attempts.
func (l Location) Upload(ctx context.Context, contents *io.SectionReader) error {
	l.abortUploads(ctx)
	if contents.Size() <= partBytes {
		return l.put(ctx, contents, Terms{})
	}
	var upload string
	save := rand.Text()
	err := l.write(ctx, func(ctx context.Context, b Bucket) (err error) {
		upload, err = b.StartUpload(ctx, l.key, save)
		return err
	})
	if err == nil {
		err = l.uploadParts(ctx, upload, contents)
	}
	tidying, stop := Tidying(ctx)
	defer stop()
	if err != nil && upload != "" {
		// The reply to the request that completed it may have been lost.
		if info, failed := l.Stat(tidying); failed == nil && info.Save == save {
			return nil
		}
		_ = l.write(tidying, func(ctx context.Context, b Bucket) error { return b.AbortUpload(ctx, l.key, upload) }) // or the next save does
	}
	return err
}

func (l Location) uploadParts(ctx context.Context, upload string, contents *io.SectionReader) error {
	const partsAtOnce = 16
	size := max(partBytes, (contents.Size()+mostParts-1)/mostParts)
	etags := make([]string, (contents.Size()+size-1)/size)
	err := Each(WithRoom(ctx, partsAtOnce), func(yield func(int) bool) {
		for i := 0; i < len(etags) && yield(i); i++ {
		}
	}, func(ctx context.Context, i int) error {
		return InRoom(ctx, 1, func() error {
			return l.write(ctx, func(ctx context.Context, b Bucket) (err error) {
				offset := int64(i) * size
				etags[i], err = b.PutPart(ctx, l.key, upload, i+1, io.NewSectionReader(contents, offset, min(size, contents.Size()-offset)))
				return err
			})
		})
	})
	if err != nil {
		return err
	}
	return l.write(ctx, func(ctx context.Context, b Bucket) error { return b.CompleteUpload(ctx, l.key, upload, etags) })
}

// abortUploads may be denied, which costs only storage.
func (l Location) abortUploads(ctx context.Context) {
	_ = l.write(ctx, func(ctx context.Context, b Bucket) error {
		uploads, err := b.Uploads(ctx, l.key)
		for _, upload := range uploads {
			err = errors.Join(err, b.AbortUpload(ctx, l.key, upload))
		}
		return err
	})
}
