package stores

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// bucket is one on a server that speaks S3's protocol.
type bucket struct {
	name    string
	account *account
	// client is replaced once the server names the bucket's region.
	client atomic.Pointer[regional]
	// unconditional is set once the server has shown that it has no conditional writes.
	unconditional atomic.Bool
}

type regional struct {
	*minio.Core
	region string
}

// readOnly hides a bucket's other methods.
type readOnly struct {
	remote.Backend
	remote.Lister
}

func openS3(address string, _ func(string) bool) (remote.Backend, string, error) {
	return openBucket(address, awsSettings(), awsAccount)
}

func openGoogle(address string, _ func(string) bool) (remote.Backend, string, error) {
	endpoint := cmp.Or(os.Getenv("STORAGE_EMULATOR_HOST"), "https://storage.googleapis.com")
	if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	b, key, err := openBucket(address, endpoint, func() (*account, error) { return newAccount(endpoint, "auto", "") })
	return readOnly{b, b}, key, err
}

// accounts has one for each set of settings, so that its credentials and connections are shared.
var accounts sync.Map

// openBucket takes the key as it is written, as AWS's tools do.
func openBucket(address, settings string, connect func() (*account, error)) (*bucket, string, error) {
	_, rest, _ := strings.Cut(address, "://")
	name, key, _ := strings.Cut(rest, "/")
	if strings.ContainsAny(name, "@:") {
		return nil, "", errors.New("a bucket's URL takes no credentials and no port; use AWS's variables or files for them")
	}
	if err := s3utils.CheckValidBucketName(name); err != nil {
		return nil, "", err
	}
	once, _ := accounts.LoadOrStore(settings, sync.OnceValues(connect))
	a, err := once.(func() (*account, error))()
	if err != nil {
		accounts.Delete(settings) // a file may be put right
		return nil, "", err
	}
	b := &bucket{name: name, account: a}
	if err := b.moveTo(a.region); err != nil {
		return nil, "", err
	}
	known, _ := a.buckets.LoadOrStore(name, b)
	return known.(*bucket), key, nil
}

func (b *bucket) moveTo(region string) error {
	a := b.account
	core, err := minio.NewCore(a.endpoint.Host, &minio.Options{
		Creds: a.credentials, Secure: a.endpoint.Scheme == "https", Region: region, Transport: a.transport, BucketLookup: a.lookup, MaxRetries: 1,
	})
	if err == nil {
		b.client.Store(&regional{core, region})
	}
	return err
}

var regionName = regexp.MustCompile(`^[a-z0-9-]+$`)

// do makes a request, and puts its failure in the terms of package remote.
func (b *bucket) do(request func(*minio.Core) error) error {
	client := b.client.Load()
	err := request(client.Core)
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*credentialsError](err); ok {
		return failure
	}
	reply, ok := errors.AsType[minio.ErrorResponse](err)
	if !ok {
		if _, known := errors.AsType[*remote.Transient](err); !known {
			err = &remote.Transient{Err: withoutURL(err)} // as a reply that ends in the middle of its XML
		}
		return withoutURL(err)
	}
	if reply.Region != client.region && regionName.MatchString(reply.Region) && b.moveTo(reply.Region) == nil {
		return &remote.Transient{Err: fmt.Errorf("the bucket is in the region %s", reply.Region)}
	}
	return b.explain(reply)
}

var errUnconditional = errors.New("the store does not implement the request")

// explain leaves out the server's own message, which may quote a key or a token.
func (b *bucket) explain(reply minio.ErrorResponse) error {
	// The client makes up a code for a reply that has none, such as a proxy's.
	fromStore := reply.XMLName.Local == "Error"
	text := answered(reply.StatusCode).Error()
	if fromStore || reply.StatusCode == 0 {
		text = fmt.Sprintf("the store answered %.60q", reply.Code)
	}
	switch code := reply.Code; {
	case code == "NoSuchKey" && fromStore:
		return refusal{"there is no such object", syscall.ENOENT}
	case code == "NoSuchBucket" && fromStore:
		return fmt.Errorf("%s has no bucket %q", b.account.endpoint.Host, b.name)
	case code == "ExpiredToken" || code == "TokenRefreshRequired":
		b.account.credentials.Expire()
		return &remote.Transient{Err: refusal{text + "; renew the credentials", syscall.EACCES}, Tries: 2}
	case code == "RequestTimeTooSkewed":
		return errors.New(text + "; set this machine's clock")
	case reply.StatusCode == http.StatusForbidden || reply.StatusCode == http.StatusUnauthorized || code == "AccessDenied":
		return refusal{text + " to " + b.account.who(), syscall.EACCES}
	case reply.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		return errRange
	case reply.StatusCode == http.StatusPreconditionFailed || code == "ConditionalRequestConflict":
		return remote.ErrOvertaken
	case reply.StatusCode == http.StatusNotImplemented:
		return errUnconditional
	case slices.Contains([]string{"SlowDown", "InternalError", "RequestTimeout", "IncompleteBody", "OperationAborted", "ServiceUnavailable"}, code):
		return &remote.Transient{Err: errors.New(text)}
	}
	return errors.New(text)
}

func (b *bucket) Get(ctx context.Context, key string, r remote.Range) (*remote.Reply, error) {
	return getRange(r, func(part string) (*remote.Reply, error) {
		var options minio.GetObjectOptions
		if part != "" {
			options.Set("Range", part)
		}
		var body io.ReadCloser
		var header http.Header
		err := b.do(func(c *minio.Core) (err error) {
			body, _, header, err = c.GetObject(ctx, b.name, key, options)
			return err
		})
		if err != nil {
			return nil, err
		}
		return replyOf(header, body)
	})
}

func (b *bucket) List(ctx context.Context, prefix, after string, deep bool, visit func(remote.Entry) bool) error {
	return b.do(func(c *minio.Core) error {
		options := minio.ListObjectsOptions{Prefix: prefix, StartAfter: after, Recursive: deep, FetchOwner: new(false)}
		for object := range c.ListObjectsIter(ctx, b.name, options) {
			info := remote.Info{Size: object.Size, ETag: object.ETag, Modified: object.LastModified.Truncate(time.Second)}
			if object.Err != nil || !visit(remote.Entry{Key: object.Key, Info: info}) {
				return object.Err
			}
		}
		return ctx.Err() // the listing ends silently with it
	})
}

func putOptions(save string) minio.PutObjectOptions {
	// Without TLS the client would hash every byte, to sign it.
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if save != "" {
		options.UserMetadata = map[string]string{saveHeader: save}
	}
	return options
}

func (b *bucket) Put(ctx context.Context, key string, body *io.SectionReader, terms remote.Terms) error {
	options, conditional := putOptions(terms.Save), (terms.Creates || terms.Replaces != "") && !b.unconditional.Load()
	if conditional && terms.Creates {
		options.SetMatchETagExcept("*")
	} else if conditional {
		options.SetMatchETag(terms.Replaces)
	}
	err := b.do(func(c *minio.Core) error {
		_, err := c.PutObject(ctx, b.name, key, body, body.Size(), "", "", options)
		return err
	})
	switch {
	case conditional && errors.Is(err, errUnconditional):
		b.unconditional.Store(true)
		return &remote.Transient{Err: err}
	case terms.Replaces != "" && errors.Is(err, fs.ErrNotExist):
		return remote.ErrOvertaken
	}
	return err
}

func (b *bucket) Copy(ctx context.Context, to, from string) error {
	return b.do(func(c *minio.Core) error {
		copied, err := c.CopyObject(ctx, b.name, from, b.name, to, nil, minio.CopySrcOptions{}, minio.PutObjectOptions{})
		if err == nil && copied.ETag == "" { // S3 may answer 200 and then fail, which the client overlooks
			return errors.New("the store did not finish a copy")
		}
		return err
	})
}

func (b *bucket) Delete(ctx context.Context, keys []string) error {
	return b.do(func(c *minio.Core) (err error) {
		if len(keys) == 1 {
			return c.RemoveObject(ctx, b.name, keys[0], minio.RemoveObjectOptions{})
		}
		objects := make(chan minio.ObjectInfo, len(keys))
		for _, key := range keys {
			objects <- minio.ObjectInfo{Key: key}
		}
		close(objects)
		for failure := range c.RemoveObjects(ctx, b.name, objects, minio.RemoveObjectsOptions{}) {
			if err == nil {
				err = failure.Err
			}
		}
		return cmp.Or(err, ctx.Err())
	})
}

func (b *bucket) StartUpload(ctx context.Context, key, save string) (upload string, err error) {
	err = b.do(func(c *minio.Core) (err error) {
		upload, err = c.NewMultipartUpload(ctx, b.name, key, putOptions(save))
		return err
	})
	return upload, err
}

func (b *bucket) PutPart(ctx context.Context, key, upload string, part int, body *io.SectionReader) (etag string, err error) {
	err = b.do(func(c *minio.Core) error {
		put, err := c.PutObjectPart(ctx, b.name, key, upload, part, body, body.Size(), minio.PutObjectPartOptions{DisableContentSha256: true})
		etag = put.ETag
		return err
	})
	return etag, err
}

func (b *bucket) CompleteUpload(ctx context.Context, key, upload string, etags []string) error {
	parts := make([]minio.CompletePart, len(etags))
	for i, etag := range etags {
		parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: etag}
	}
	return b.do(func(c *minio.Core) error {
		_, err := c.CompleteMultipartUpload(ctx, b.name, key, upload, parts, minio.PutObjectOptions{})
		return err
	})
}

func (b *bucket) AbortUpload(ctx context.Context, key, upload string) error {
	return b.do(func(c *minio.Core) error { return c.AbortMultipartUpload(ctx, b.name, key, upload) })
}

func (b *bucket) Uploads(ctx context.Context, key string) (uploads []string, err error) {
	err = b.do(func(c *minio.Core) error {
		listed, err := c.ListMultipartUploads(ctx, b.name, key, "", "", "", 100)
		for _, upload := range listed.Uploads {
			if upload.Key == key {
				uploads = append(uploads, upload.UploadID)
			}
		}
		return err
	})
	return uploads, err
}

func parseEndpoint(address string) (*url.URL, error) {
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" ||
		strings.Trim(endpoint.Path, "/") != "" || endpoint.User != nil {
		return nil, fmt.Errorf("the endpoint %q is not like https://HOST or http://HOST:PORT", remote.Name(address))
	}
	return endpoint, nil
}
