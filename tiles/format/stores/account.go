package stores

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// An account is a server, and who troupe is to it.
type account struct {
	endpoint    *url.URL
	region      string
	lookup      minio.BucketLookupType
	transport   *transport
	credentials *credentials.Credentials
	// provider is nil for an account that never signs.
	provider *provider
	buckets  sync.Map
}

// newAccount is anonymous.
func newAccount(endpoint, region, bundle string) (a *account, err error) {
	a = &account{region: region, credentials: credentials.NewStatic("", "", "", credentials.SignatureAnonymous)}
	if a.endpoint, err = parseEndpoint(endpoint); err != nil {
		return nil, err
	}
	a.transport, err = newTransport(bundle)
	return a, err
}

// who says which credentials a request had, for the message of a refusal.
func (a *account) who() string {
	if a.provider == nil {
		return "an anonymous request"
	}
	if a.provider.anonymous.Load() {
		return "an anonymous request; no credentials were found in AWS's variables, profiles or roles"
	}
	return "the credentials of " + a.provider.origin + "; for public data, set " + noSignVariable + "=true"
}

// noSignVariable is GDAL's name for what AWS's tools have only as a flag.
const noSignVariable = "AWS_NO_SIGN_REQUEST"

func isSet(variable string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(os.Getenv(variable)))
}

// awsSettings differs whenever [awsAccount] might.
func awsSettings() string {
	variables := slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "AWS_") && !strings.HasPrefix(v, "HOME=") })
	return strings.Join(variables, "\x00")
}

// awsAccount follows AWS's order: variables, then the profile.
func awsAccount() (*account, error) {
	all, err := readProfiles()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE"), "default")
	own, known := all[name]
	if !known && name != "default" {
		return nil, fmt.Errorf("AWS's files have no profile %q", name)
	}
	region := cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), own["region"], "us-east-1")
	endpoint := cmp.Or(all.endpoint(own, "s3"), "https://s3."+region+"."+domainOf(region))
	a, err := newAccount(endpoint, region, cmp.Or(os.Getenv("AWS_CA_BUNDLE"), own["ca_bundle"]))
	if err != nil {
		return nil, err
	}
	a.lookup = map[string]minio.BucketLookupType{"path": minio.BucketLookupPath, "virtual": minio.BucketLookupDNS}[own["s3.addressing_style"]]
	if isSet(noSignVariable) {
		return a, nil
	}
	finder := finder{profiles: all, region: region, sts: cmp.Or(all.endpoint(own, "sts"), "https://sts."+region+"."+domainOf(region))}
	if a.provider, err = finder.find(name); err != nil {
		return nil, err
	}
	a.credentials = credentials.New(a.provider)
	return a, nil
}

func domainOf(region string) string {
	if strings.HasPrefix(region, "cn-") {
		return "amazonaws.com.cn"
	}
	return "amazonaws.com"
}

// profiles are the sections of AWS's two files, by name. A nested setting is named as "s3.endpoint_url".
type profiles map[string]profile

type profile map[string]string

func (all profiles) endpoint(own profile, service string) string {
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_"+strings.ToUpper(service)), os.Getenv("AWS_ENDPOINT_URL"),
		all["services "+own["services"]][service+".endpoint_url"], own[service+".endpoint_url"], own["endpoint_url"])
}

func readProfiles() (profiles, error) {
	all := profiles{}
	home, _ := os.UserHomeDir()
	for _, path := range []string{
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config")),
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(home, ".aws", "credentials")),
	} {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("cannot read AWS's settings: %v", err)
		}
		file, err := ini.LoadSources(ini.LoadOptions{AllowNestedValues: true, SpaceBeforeInlineComment: true}, text)
		if err != nil {
			return nil, fmt.Errorf("%s is malformed", path) // the parser would quote the line
		}
		for _, section := range file.Sections() {
			name := strings.TrimPrefix(section.Name(), "profile ")
			if all[name] == nil {
				all[name] = profile{}
			}
			maps.Copy(all[name], section.KeysHash())
			for _, key := range section.Keys() {
				for _, line := range key.NestedValues() {
					nested, value, _ := strings.Cut(line, "=")
					all[name][key.Name()+"."+strings.TrimSpace(nested)] = strings.TrimSpace(value)
				}
			}
		}
	}
	return all, nil
}
