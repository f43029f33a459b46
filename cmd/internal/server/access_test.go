package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors/access/accesstest"
)

func TestWithoutCredentialsOnlyTheServersUserIsServed(t *testing.T) {
	asStranger := accesstest.AsStranger(t)
	stranger := &http.Client{Transport: &http.Transport{DialContext: func(_ context.Context, network, address string) (conn net.Conn, err error) {
		asStranger(func() { conn, err = net.Dial(network, address) })
		return conn, err
	}}}
	for _, tc := range []struct {
		name   string
		config Config
		client *http.Client
		want   int
	}{
		{"its user", Config{}, http.DefaultClient, http.StatusOK},
		{"another", Config{}, stranger, http.StatusForbidden},
		{"any user", Config{AnyUser: true}, stranger, http.StatusOK},
		{"another with a password", Config{Passwords: map[string]string{"ann": "sesame"}}, stranger, http.StatusOK},
	} {
		listener, r := must(net.Listen("tcp", "127.0.0.1:0")), newRig(t, tc.config)
		go r.Serve(t.Context(), listener, nil) //nolint:errcheck // the request would fail too
		reply, err := tc.client.Get("http://ann:sesame@" + listener.Addr().String() + "/models")
		if err != nil {
			t.Fatal(err)
		}
		if reply.Body.Close(); reply.StatusCode != tc.want {
			t.Errorf("%s: got %s", tc.name, reply.Status)
		}
	}
}

// impatient serves a rig with a short limit, and returns a function that sends it the start of a request.
func impatient(t *testing.T, r *rig, limit time.Duration) (begin func(request string, length int) net.Conn) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r.requestLimit = limit
	go r.Serve(t.Context(), listener, nil) //nolint:errcheck // the request would fail too
	return func(request string, length int) net.Conn {
		conn := must(net.Dial("tcp", listener.Addr().String()))
		t.Cleanup(func() { conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(stallLimit / 2))
		must(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", request, length))
		return conn
	}
}

func TestARequestWhoseBodyNeverComesIsDropped(t *testing.T) {
	for _, config := range []Config{{}, {Passwords: map[string]string{"ann": "sesame"}}} {
		begin := impatient(t, newRig(t, config), 50*time.Millisecond)
		for _, request := range []string{"GET /models", "POST /nowhere", "PUT /sessions/1/inputs/scan", "OPTIONS *"} {
			if _, err := io.ReadAll(begin(request, 100)); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("%s still has its connection", request)
			}
		}
	}
}

func TestASlowUploadOutlastsTheLimitOnRequests(t *testing.T) {
	const limit = time.Second
	r, scan := newRig(t, Config{}), volume("scan.nrrd", 4, 4, 4)
	conn := impatient(t, r, limit)("PUT "+r.begin("{}")+"/inputs/scan", scan.Len())
	time.Sleep(limit + limit/5)
	must(scan.WriteTo(conn))
	if status := must(bufio.NewReader(conn).ReadString('\n')); !strings.Contains(status, "200") {
		t.Errorf("got %q", status)
	}
}
