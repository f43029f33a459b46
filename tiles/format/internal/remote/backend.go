// Package remote is an object store as array formats need it.
//
// A [Backend] makes single requests. This package adds all that is the same for every store: retries, ranges that
// resume, checks that an object has not changed, and names without secrets. It links no client: package stores
// registers those.
package remote

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

// Info describes one version of an object.
type Info struct {
	Size int64
	// Save tells apart objects of the same contents that troupe has written.
	ETag, Save string
	// Modified and Now are by the store's clock, to the second. Either may be zero.
	Modified, Now time.Time
}

// Version differs when the contents do. It is empty if the store gives nothing to tell by.
func (i Info) Version() string {
	if i.ETag == "" && !i.Modified.IsZero() {
		return fmt.Sprint(i.Modified.Unix(), " ", i.Size)
	}
	return i.ETag
}

// Range is part of an object. A negative offset counts from the end, and a length of 0 reaches it.
type Range struct{ Offset, Length int64 }

// Header is the range as HTTP writes it, or empty for a whole object.
func (r Range) Header() string {
	switch {
	case r.Offset < 0:
		return fmt.Sprint("bytes=", r.Offset)
	case r.Length > 0:
		return fmt.Sprintf("bytes=%d-%d", r.Offset, r.Offset+r.Length-1)
	case r.Offset > 0:
		return fmt.Sprintf("bytes=%d-", r.Offset)
	}
	return ""
}

// Reply is an object's bytes from an offset. Its Size is -1 if only the end of the body will show it.
type Reply struct {
	Info
	// Whole is set if the server sent the object, and not a range of it.
	Whole  bool
	Offset int64
	Body   io.ReadCloser
}

// A Backend is a bucket or a web server. Each method is one attempt, and marks an error [Transient] if another might succeed.
// Only a true "no such key" is fs.ErrNotExist, and a refusal is fs.ErrPermission. No error holds a secret.
type Backend interface {
	Get(ctx context.Context, key string, r Range) (*Reply, error)
}

// Entry is a listed object, or a folder if its key ends in a slash.
type Entry struct {
	Key string
	Info
}

// A Lister is a [Backend] that can list.
type Lister interface {
	// List visits the keys that have a prefix and come after a key, page by page, until visit returns false.
	// A deep listing is in order. Any other stops at the next slash.
	List(ctx context.Context, prefix, after string, deep bool, visit func(Entry) bool) error
}

// Terms go with an object that is written.
type Terms struct {
	// Save becomes [Info.Save].
	Save string
	// Replaces, if it is set, is the ETag that the object must have, and Creates requires that there be none.
	// Otherwise the write fails with [ErrOvertaken], on a store that supports conditions.
	Replaces string
	Creates  bool
}

// A Bucket is a [Backend] that can write.
type Bucket interface {
	Put(ctx context.Context, key string, body *io.SectionReader, terms Terms) error
	Copy(ctx context.Context, to, from string) error
	// Delete takes up to 1,000 keys, which need not exist.
	Delete(ctx context.Context, keys []string) error

	StartUpload(ctx context.Context, key, save string) (upload string, err error)
	// PutPart counts parts from 1.
	PutPart(ctx context.Context, key, upload string, part int, body *io.SectionReader) (etag string, err error)
	CompleteUpload(ctx context.Context, key, upload string, etags []string) error
	AbortUpload(ctx context.Context, key, upload string) error
	// Uploads lists a key's unfinished uploads.
	Uploads(ctx context.Context, key string) ([]string, error)
}

// An Opener gives the backend of a URL, and the key within it. A backend follows a redirect only to a URL that it may.
type Opener func(url string, may func(url string) bool) (b Backend, key string, err error)

var openers sync.Map

// Register makes a scheme, such as "s3", known.
func Register(scheme string, open Opener) { openers.Store(scheme, open) }
