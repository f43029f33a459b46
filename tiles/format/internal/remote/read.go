package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/troupe-array/troupe/tiles/format/internal/disk"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// get has use read a reply's body, again if the connection fails.
func (l Location) get(ctx context.Context, r func() Range, use func(*Reply) error) error {
	return l.request(ctx, func(ctx context.Context) error {
		reply, err := l.backend.Get(ctx, l.key, r())
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		return use(reply)
	})
}

// fill reads the bytes at an offset of the object, and counts them.
func (r *Reply) fill(into []byte, offset int64) (n int, err error) {
	if r.Offset > offset {
		return 0, errors.New("the server sent another range than it was asked for")
	}
	if _, err = io.CopyN(io.Discard, r.Body, offset-r.Offset); err == nil {
		n, err = io.ReadFull(r.Body, into)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = &Transient{Err: errors.New("the reply was cut short")}
	}
	return n, err
}

// ErrTooLarge reports an object beyond the limit that it was read with.
var ErrTooLarge = errors.New("it is larger than it can be")

// Read gets a whole object of at most so many bytes, or its start or end. The caller returns the buffer.
func (l Location) Read(ctx context.Context, r Range, limit int64) (data *raw.Buffer, info Info, err error) {
	err = l.get(ctx, func() Range { return r }, func(reply *Reply) (err error) {
		info = reply.Info
		data, err = reply.take(r, limit, &info)
		return err
	})
	return data, info, err
}

func (r *Reply) take(part Range, limit int64, info *Info) (*raw.Buffer, error) {
	if r.Size < 0 {
		all, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
		if err != nil {
			return nil, err
		}
		if info.Size = int64(len(all)); info.Size > limit {
			return nil, ErrTooLarge
		}
		lo, hi := part.within(info.Size)
		data := raw.Borrow(int(hi - lo))
		copy(data.Bytes, all[lo:])
		return data, nil
	}
	lo, hi := part.within(r.Size)
	if hi-lo > limit {
		return nil, fmt.Errorf("%w: %d bytes", ErrTooLarge, r.Size)
	}
	data := raw.Borrow(int(hi - lo))
	if _, err := r.fill(data.Bytes, lo); err != nil {
		data.Return()
		return nil, err
	}
	return data, nil
}

func (r Range) within(size int64) (lo, hi int64) {
	if r.Offset < 0 {
		return max(size+r.Offset, 0), size
	}
	if hi = size; r.Length > 0 {
		hi = min(r.Offset+r.Length, size)
	}
	return min(r.Offset, hi), hi
}

// Stat describes an object.
func (l Location) Stat(ctx context.Context) (info Info, err error) {
	err = l.get(ctx, func() Range { return Range{Length: 1} }, func(reply *Reply) (err error) {
		if info = reply.Info; info.Size < 0 {
			info.Size, err = io.Copy(io.Discard, reply.Body)
		} else if !reply.Whole {
			_, err = io.Copy(io.Discard, reply.Body) // the connection is then used again
		}
		return err
	})
	return info, err
}

// An Object is one version of what is at a location.
type Object struct {
	At Location
	Info
}

// readRange goes on from where a cut connection left off. It fails if the object is no longer the same.
func (o Object) readRange(ctx context.Context, into []byte, offset int64) error {
	err := o.At.get(ctx, func() Range { return Range{offset, int64(len(into))} }, func(reply *Reply) error {
		if reply.Size < 0 {
			reply.Size = o.Size
		}
		if reply.Size != o.Size || reply.Version() != o.Version() {
			return disk.ErrChanged
		}
		n, err := reply.fill(into, offset)
		into, offset = into[n:], offset+int64(n)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return disk.ErrChanged
	}
	return err
}

// partBytes is the most that one request asks for, since one connection is slower than a store.
const partBytes = 8 << 20

// ReadAt fills into, which must end within the object.
func (o Object) ReadAt(ctx context.Context, into []byte, offset int64) error {
	if len(into) == 0 {
		return nil
	}
	if len(into) <= partBytes {
		return o.readRange(ctx, into, offset)
	}
	return Each(ctx, func(yield func(int) bool) {
		for at := 0; at < len(into) && yield(at); at += partBytes {
		}
	}, func(ctx context.Context, at int) error {
		return o.readRange(ctx, into[at:min(at+partBytes, len(into))], offset+int64(at))
	})
}

// ErrNoListing is the error of a server that has no way to list, as a web server has none.
var ErrNoListing = errors.New("the server cannot list its files")

// List visits what is below a folder, by names relative to it, until visit returns false.
// Unless it is deep, it stops at the next slash, which ends the name of each folder.
func (l Location) List(ctx context.Context, deep bool, visit func(Entry) bool) error {
	lister, ok := l.backend.(Lister)
	if !ok {
		return ErrNoListing
	}
	after, seen := "", map[string]bool{}
	for {
		// A page that arrives earns the next one attempts of its own.
		progressed := errors.New("progressed")
		err := l.request(ctx, func(ctx context.Context) error {
			fresh := false
			err := lister.List(ctx, l.prefix(), after, deep, func(e Entry) bool {
				if deep {
					after = e.Key
				} else if seen[e.Key] {
					return true
				} else {
					seen[e.Key] = true
				}
				fresh, e.Key = true, strings.TrimPrefix(e.Key, l.prefix())
				return e.Key == "" || visit(e)
			})
			if _, transient := errors.AsType[*Transient](err); transient && fresh {
				return progressed
			}
			return err
		})
		if !errors.Is(err, progressed) {
			return err
		}
	}
}
