package server

import (
	"context"
	"net"
	"net/http"
	"testing"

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
