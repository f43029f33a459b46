package stores

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/troupe-array/troupe/tiles/format/internal/remote"
)

// A provider gets credentials from one origin, and again when they expire.
type provider struct {
	origin string
	// next makes the client's own provider, whose keys may come from another. It gives nil for no credentials.
	next    func(*credentials.CredContext) (credentials.Provider, error)
	current credentials.Provider
	// An optional origin that fails at the first attempt leaves requests anonymous.
	optional  bool
	anonymous atomic.Bool
}

func providerOf(origin string, p credentials.Provider) *provider {
	return &provider{origin: origin, next: func(*credentials.CredContext) (credentials.Provider, error) { return p, nil }}
}

// credentialsError keeps a failure to get credentials from passing for the store's answer, such as "no such key".
type credentialsError struct {
	origin string
	err    error
}

func (e *credentialsError) Error() string {
	return fmt.Sprintf("cannot get the credentials of %s: %.300s", e.origin, remote.Redact(e.err.Error()))
}

// Unwrap has a request that met a passing failure made again.
func (e *credentialsError) Unwrap() error {
	if failure, ok := errors.AsType[*remote.Transient](e.err); ok {
		return &remote.Transient{Err: errors.New(e.Error()), Tries: failure.Tries}
	}
	return nil
}

func (p *provider) Retrieve() (credentials.Value, error) { return p.RetrieveWithCredContext(nil) }

func (p *provider) IsExpired() bool {
	return !p.anonymous.Load() && (p.current == nil || p.current.IsExpired())
}

func (p *provider) RetrieveWithCredContext(cc *credentials.CredContext) (value credentials.Value, err error) {
	var next credentials.Provider
	if next, err = p.next(cc); err == nil && next != nil {
		value, err = next.RetrieveWithCredContext(cc)
	}
	if err == nil && next == nil || err != nil && p.optional && p.current == nil {
		p.anonymous.Store(true)
		return credentials.Value{SignerType: credentials.SignatureAnonymous}, nil
	}
	if err != nil {
		return value, &credentialsError{p.origin, err}
	}
	p.current = next
	return value, nil
}

// A finder knows where AWS's tools look for credentials.
type finder struct {
	profiles
	region, sts string
}

func (f finder) find(name string) (*provider, error) {
	if p, err := fromVariables(); p != nil || err != nil {
		return p, err
	}
	if token, role := os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_ROLE_ARN"); token != "" {
		return f.webIdentity(token, role), nil
	}
	if p, err := f.fromProfile(name, 0); p != nil || err != nil {
		return p, err
	}
	return fromMachine(), nil
}

func fromVariables() (*provider, error) {
	id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
	switch {
	case id == "" && secret == "":
		return nil, nil
	case id == "" || secret == "":
		return nil, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}
	return providerOf("AWS_ACCESS_KEY_ID", &credentials.EnvAWS{}), nil
}

// fromMachine asks the container's agent, or else the instance's metadata service, which most machines lack.
func fromMachine() *provider {
	// These services are next door, and no proxy may see their answers.
	client := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: time.Second}).DialContext, DisableKeepAlives: true,
	}}
	if os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "" || os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "" {
		return providerOf("the container's role", &credentials.IAM{Client: client})
	}
	if isSet("AWS_EC2_METADATA_DISABLED") {
		return providerOf("nobody", nil)
	}
	client.Timeout = time.Second
	p := providerOf("the instance's role", &credentials.IAM{
		Client: client, Endpoint: strings.TrimSuffix(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "/"),
	})
	p.optional = true
	return p
}

func (f finder) webIdentity(tokenFile, role string) *provider {
	return providerOf("the role "+role, &credentials.STSWebIdentity{
		STSEndpoint: f.sts, RoleARN: role,
		GetWebIDTokenExpiry: func() (*credentials.WebIdentityToken, error) {
			token, err := os.ReadFile(tokenFile)
			return &credentials.WebIdentityToken{Token: strings.TrimSpace(string(token))}, err
		},
	})
}

// fromProfile is nil if the profile names no credentials.
func (f finder) fromProfile(name string, depth int) (*provider, error) {
	const deepest = 8
	own := f.profiles[name]
	switch role := own["role_arn"]; {
	case role == "":
		return f.keysOf(name), nil
	case own["web_identity_token_file"] != "":
		return f.webIdentity(own["web_identity_token_file"], role), nil
	case own["mfa_serial"] != "":
		return nil, fmt.Errorf("the profile %q needs an MFA code; export its credentials with `aws configure export-credentials`", name)
	case depth > deepest:
		return nil, fmt.Errorf("the profile %q is its own source_profile", name)
	}
	var base *provider
	var err error
	switch source := own["source_profile"]; {
	case source == name:
		base = f.keysOf(name)
	case source != "":
		base, err = f.fromProfile(source, depth+1)
	case own["credential_source"] == "Environment":
		base, err = fromVariables()
	case own["credential_source"] != "":
		base = fromMachine()
	}
	if err != nil || base == nil {
		return nil, cmp.Or(err, fmt.Errorf("the profile %q has a role, but no source of credentials to assume it with", name))
	}
	return &provider{origin: "the role " + own["role_arn"], next: func(cc *credentials.CredContext) (credentials.Provider, error) {
		keys, err := base.RetrieveWithCredContext(cc)
		return &credentials.STSAssumeRole{STSEndpoint: f.sts, Options: credentials.STSAssumeRoleOptions{
			AccessKey: keys.AccessKeyID, SecretKey: keys.SecretAccessKey, SessionToken: keys.SessionToken, Location: f.region,
			RoleARN: own["role_arn"], RoleSessionName: cmp.Or(own["role_session_name"], "troupe"), ExternalID: own["external_id"],
		}}, err
	}}, nil
}

// keysOf is a profile's own keys, single sign-on or credential process, or nil.
func (f finder) keysOf(name string) *provider {
	own := f.profiles[name]
	if cmp.Or(own["aws_access_key_id"], own["sso_role_name"], own["credential_process"]) == "" {
		return nil
	}
	return providerOf(fmt.Sprintf("the profile %q", name), &credentials.FileAWSCredentials{Profile: name})
}
