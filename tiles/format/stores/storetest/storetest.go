// Package storetest gives a test a bucket on a real S3 server, behind a proxy that can misbehave.
//
// Seam: for the tests of whatever reads or writes stores.
package storetest

import (
	"bytes"
	"crypto/rand"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	_ "github.com/troupe-array/troupe/tiles/format/stores" // what is tested
)

// A Meddler answers a request in the server's place, which it may pass the request on to.
type Meddler func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Bucket is a new and empty one.
type Bucket struct {
	Name, Key, Secret string
	// Endpoint is the proxy's, and Client goes round that.
	Endpoint string
	Client   *minio.Client

	t       testing.TB
	meddler atomic.Pointer[Meddler]
}

// Isolate hides the machine's own AWS settings from a test, and keeps it from asking for a role.
func Isolate(t testing.TB) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	folder := t.TempDir()
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(folder, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(folder, "credentials"))
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
}

// New points AWS's variables at the proxy. It skips the test if there is no server.
func New(t testing.TB) *Bucket {
	t.Helper()
	location := os.Getenv("TROUPE_TEST_S3")
	if location == "" && os.Getenv("CI") != "" {
		t.Fatal("TROUPE_TEST_S3 is not set")
	} else if location == "" {
		t.Skip("set TROUPE_TEST_S3 to http://KEY:SECRET@HOST:PORT of an S3 server, as .ci/run does")
	}
	b := &Bucket{t: t, Name: "test-" + strings.ToLower(rand.Text())}
	server, err := url.Parse(location)
	b.check(err)
	b.Key = server.User.Username()
	b.Secret, _ = server.User.Password()
	onward := &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}
	b.Client, err = minio.New(server.Host, &minio.Options{Creds: credentials.NewStaticV4(b.Key, b.Secret, ""), Region: "us-east-1", Transport: onward})
	b.check(err)
	b.check(b.Client.MakeBucket(t.Context(), b.Name, minio.MakeBucketOptions{}))

	forward := &httputil.ReverseProxy{Transport: onward, ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = server.Scheme, server.Host // the Host header is signed, and stays
	}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle := b.meddler.Load(); meddle != nil && *meddle != nil {
			(*meddle)(w, r, forward)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
		onward.CloseIdleConnections()
	})
	b.Endpoint = proxy.URL
	Isolate(t)
	t.Setenv("AWS_ENDPOINT_URL", b.Endpoint)
	t.Setenv("AWS_ACCESS_KEY_ID", b.Key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", b.Secret)
	return b
}

func (b *Bucket) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// URL is that of a key.
func (b *Bucket) URL(key string) string { return "s3://" + b.Name + "/" + key }

// Meddle has the proxy give every request to m from now on, or with nil, to the server.
func (b *Bucket) Meddle(m Meddler) { b.meddler.Store(&m) }

// Put writes an object as another program would.
func (b *Bucket) Put(key string, data []byte) {
	b.t.Helper()
	_, err := b.Client.PutObject(b.t.Context(), b.Name, key, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	b.check(err)
}

// Remove deletes an object.
func (b *Bucket) Remove(key string) {
	b.t.Helper()
	b.check(b.Client.RemoveObject(b.t.Context(), b.Name, key, minio.RemoveObjectOptions{}))
}

// Keys lists the objects that have a prefix.
func (b *Bucket) Keys(prefix string) (keys []string) {
	b.t.Helper()
	for object := range b.Client.ListObjectsIter(b.t.Context(), b.Name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		b.check(object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}

// Refuse answers as S3 does with an error.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, "<Error><Code>"+code+"</Code></Error>")
}

// Flaky spoils one request in so many: it throttles it, fails it, cuts it off, or does it and loses all or part of the reply.
func Flaky(every int64) Meddler {
	var count atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		n := count.Add(1)
		switch kind := n / every % 5; {
		case n%every != 0:
			server.ServeHTTP(w, r)
		case kind == 0:
			Refuse(w, http.StatusServiceUnavailable, "SlowDown")
		case kind == 1:
			Refuse(w, http.StatusInternalServerError, "InternalError")
		case kind == 2:
			panic(http.ErrAbortHandler)
		default:
			reply := httptest.NewRecorder()
			if server.ServeHTTP(reply, r); kind == 3 && reply.Body.Len() > 0 {
				maps.Copy(w.Header(), reply.Header())
				w.WriteHeader(reply.Code)
				_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
				_ = http.NewResponseController(w).Flush()
			}
			panic(http.ErrAbortHandler)
		}
	}
}
