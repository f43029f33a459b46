package stores

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

var webTransport, _ = newTransport("") // only a bundle can fail

// web is a server that has files. The user and the query of the URL that was opened go with every request.
type web struct {
	client *http.Client
	opened url.URL
}

func openWeb(address string, may func(string) bool) (remote.Backend, string, error) {
	opened, err := url.Parse(address)
	if err != nil || opened.Host == "" {
		return nil, "", errors.New("the URL is malformed")
	}
	client := &http.Client{Transport: webTransport, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		switch next.Header.Del("Referer"); { // it would carry the query to another host
		case len(before) >= 10:
			return errors.New("it has more than 10 redirects")
		case next.URL.Scheme != "https" && opened.Scheme == "https":
			return errors.New("it redirects from https to a URL without TLS")
		case !may(next.URL.Scheme + "://" + next.URL.Host + next.URL.Path):
			return refusal{"it redirects to a URL that is not allowed", syscall.EACCES}
		}
		return nil
	}}
	return &web{client, *opened}, opened.Path, nil
}

func (w *web) Get(ctx context.Context, key string, r remote.Range) (*remote.Reply, error) {
	address := w.opened
	if key != strings.Trim(address.Path, "/") { // a signature covers the path as it was spelt
		address.Path, address.RawPath = "/"+key, ""
	}
	return getRange(r, func(part string) (*remote.Reply, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return nil, withoutURL(err)
		}
		if request.Header.Set("Accept-Encoding", "identity"); part != "" {
			request.Header.Set("Range", part)
		}
		response, err := w.client.Do(request) //nolint:bodyclose // the reply or drain closes it
		if err != nil {
			return nil, withoutURL(err)
		}
		if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
			return replyOf(response.Header, response.Body)
		}
		drain(response.Body)
		switch err = answered(response.StatusCode); response.StatusCode {
		case http.StatusNotFound:
			return nil, refusal{err.Error(), syscall.ENOENT}
		case http.StatusUnauthorized, http.StatusForbidden:
			return nil, refusal{err.Error(), syscall.EACCES}
		case http.StatusRequestedRangeNotSatisfiable:
			return nil, errRange
		}
		return nil, err
	})
}
