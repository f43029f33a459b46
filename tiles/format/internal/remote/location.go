package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	urlStart = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+]+://`)
	// The secrets of a URL are its user and password, and its query.
	userInText  = regexp.MustCompile(`(?i)\b([a-z][a-z0-9+]+://)[^\s/?"'<>]*@`)
	keysInText  = regexp.MustCompile(`(?i)\b((?:s3|gs)://)[^\s/:"'<>]+:[^\s@"'<>]*@`)
	queryInText = regexp.MustCompile(`(?i)\b([a-z][a-z0-9+]+://[^\s?"'<>]*)\?[^\s"'<>]*[^\s"'<>:,;.)]`)
)

// IsURL reports whether a name is a URL, of any scheme, and not a path.
func IsURL(name string) bool { return urlStart.MatchString(name) }

// Redact takes the user, the password and the query out of every URL in a text.
func Redact(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return queryInText.ReplaceAllString(userInText.ReplaceAllString(keysInText.ReplaceAllString(text, "$1"), "$1"), "$1")
}

// Name is a URL without its secrets. A path stays as it is.
func Name(name string) string {
	if !IsURL(name) {
		return name
	}
	name, _, _ = strings.Cut(name, "?")
	return Redact(name)
}

// Scope lists the URLs under which objects may be read. One that is only a scheme, as "s3://", allows all of it.
// A nil scope allows everything.
type Scope []string

// Allows takes a URL without a query. It is false for one that any server might take to lead upwards.
func (s Scope) Allows(address string) bool {
	if s == nil {
		return true
	}
	decoded, err := url.PathUnescape(address)
	if err != nil {
		decoded = address
	}
	upwards := func(name string) bool { return strings.HasPrefix(name, "..") }
	if slices.ContainsFunc(strings.FieldsFunc(decoded, func(r rune) bool { return r == '/' || r == '\\' }), upwards) {
		return false
	}
	return slices.ContainsFunc(s, func(root string) bool {
		return strings.HasPrefix(address+"/", strings.TrimSuffix(root, "/")+"/")
	})
}

var errOutOfScope = fmt.Errorf("%w: it is not under a URL that is allowed", fs.ErrPermission)

// Location is an object, or a prefix that serves as a folder.
type Location struct {
	backend     Backend
	origin, key string
	// secret is the URL that was given, if it has more than its name shows.
	secret string
	scope  Scope
}

// Locate parses a URL. It makes no request.
func Locate(address string, scope Scope) (Location, error) {
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	open, known := openers.Load(scheme)
	if !known && slices.Contains([]string{"s3", "gs", "http", "https"}, scheme) {
		return Location{}, errors.New(`this program has no client for stores; import _ "github.com/troupe-array/troupe/tiles/format/stores"`)
	} else if !known {
		return Location{}, fmt.Errorf("the scheme %s:// is not supported; s3://, gs://, https:// and http:// are", scheme)
	}
	if !scope.Allows(Name(address)) {
		return Location{}, errOutOfScope
	}
	backend, key, err := open.(Opener)(address, scope.Allows)
	name := Name(address)
	host, _, _ := strings.Cut(name[len(scheme+"://"):], "/")
	l := Location{backend: backend, origin: scheme + "://" + host, key: strings.Trim(key, "/"), scope: scope}
	if name != address {
		l.secret = address
	}
	return l, err
}

// String is the location's URL, without secrets.
func (l Location) String() string { return l.origin + "/" + l.key }

// Secret is the URL that was given, if it has a user or a query.
func (l Location) Secret() string { return l.secret }

// Name is the last part of the key.
func (l Location) Name() string { return l.key[strings.LastIndexByte(l.key, '/')+1:] }

// Child is what a slash-separated name leads to from a folder.
func (l Location) Child(name string) Location {
	if name = strings.Trim(path.Clean("/"+name), "/"); name != "" {
		l.key = l.prefix() + name
	}
	return l
}

// Parent is the folder that holds the location, unless that is the whole bucket.
func (l Location) Parent() (parent Location, ok bool) {
	ok = l.key != ""
	l.key = l.key[:max(strings.LastIndexByte(l.key, '/'), 0)]
	return l, ok
}

func (l Location) prefix() string {
	if l.key == "" {
		return ""
	}
	return l.key + "/"
}

func (l Location) checkScope() error {
	if !l.scope.Allows(l.String()) {
		return errOutOfScope
	}
	return nil
}
