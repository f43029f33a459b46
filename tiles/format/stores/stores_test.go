package stores_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/troupe-array/troupe/tiles/format"
	"github.com/troupe-array/troupe/tiles/format/internal/remote"
	"github.com/troupe-array/troupe/tiles/format/stores/storetest"
)

func write(t *testing.T, path, text string) string {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// mockAWS is S3, STS, a container's agent and an instance's metadata service, on loopback. Its one object is a table.
// Each service hands out a key that is named after it.
type mockAWS struct {
	url    string
	region string

	mutex  sync.Mutex
	signer string // the Authorization of the last request for the object
}

func newMockAWS(t *testing.T, region string) *mockAWS {
	m := &mockAWS{region: region}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	storetest.Isolate(t)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	t.Setenv("STORAGE_EMULATOR_HOST", server.URL)
	m.url = server.URL
	return m
}

func (m *mockAWS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	expiry, signer := time.Now().Add(time.Hour).UTC().Format(time.RFC3339), r.Header.Get("Authorization")
	keys := func(id string) {
		fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "hush", "Token": "hush", "Expiration": %q}`, id, expiry)
	}
	switch action := r.FormValue("Action"); {
	case action == "AssumeRole" && strings.Contains(signer, "=BASE/"), action == "AssumeRoleWithWebIdentity" && r.FormValue("WebIdentityToken") == "token":
		fmt.Fprintf(w, `<%[1]sResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><%[1]sResult><Credentials><AccessKeyId>%[1]s</AccessKeyId>`+
			`<SecretAccessKey>hush</SecretAccessKey><Expiration>%[2]s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, expiry)
	case r.URL.Path == "/container":
		keys("CONTAINER")
	case r.URL.Path == "/latest/api/token", r.URL.Path == "/latest/meta-data/iam/security-credentials/":
		fmt.Fprint(w, "role")
	case r.URL.Path == "/latest/meta-data/iam/security-credentials/role":
		keys("INSTANCE")
	case signer != "" && !strings.Contains(signer, "/"+m.region+"/"):
		w.Header().Set("X-Amz-Bucket-Region", m.region)
		storetest.Refuse(w, http.StatusBadRequest, "AuthorizationHeaderMalformed")
	case r.URL.Path == "/bucket/a.csv":
		m.mutex.Lock()
		m.signer = signer
		m.mutex.Unlock()
		http.ServeContent(w, r, "", time.Now(), strings.NewReader("1,2\n"))
	default:
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<Error><Code>InvalidToken</Code><Message>hush</Message></Error>")
	}
}

func TestCredentialsComeFromWhereAWSLooks(t *testing.T) {
	const keys = "aws_secret_access_key = hush\naws_access_key_id = "
	token := write(t, filepath.Join(t.TempDir(), "token"), "token\n")
	for _, tc := range []struct {
		name, variables, config, credentials string
		// want is the key that signs, or part of the error.
		want string
	}{
		{"none", "", "", "", ""},
		{"variables", "AWS_ACCESS_KEY_ID=VARIABLE AWS_SECRET_ACCESS_KEY=hush", "", "[default]\n" + keys + "FILE", "VARIABLE"},
		{"unsigned", "AWS_ACCESS_KEY_ID=VARIABLE AWS_SECRET_ACCESS_KEY=hush AWS_NO_SIGN_REQUEST=YES", "", "", ""},
		{"default profile", "", "", "[default]\n" + keys + "FILE", "FILE"},
		{"named profile", "AWS_PROFILE=lab AWS_ENDPOINT_URL=", "[profile lab]\nservices = s\n[services s]\ns3 =\n  endpoint_url = URL\n", "[lab]\n" + keys + "LAB", "LAB"},
		{"assumed role", "AWS_PROFILE=r", "[profile r]\nrole_arn = arn\nsource_profile = base", "[base]\n" + keys + "BASE", "AssumeRole"},
		{"web identity", "AWS_ROLE_ARN=arn AWS_WEB_IDENTITY_TOKEN_FILE=" + token, "", "", "AssumeRoleWithWebIdentity"},
		{"container", "AWS_CONTAINER_CREDENTIALS_FULL_URI=URL/container", "", "", "CONTAINER"},
		{"instance", "AWS_EC2_METADATA_DISABLED=false", "", "", "INSTANCE"},
		{"instance without a role", "AWS_EC2_METADATA_DISABLED=false AWS_EC2_METADATA_SERVICE_ENDPOINT=URL/none", "", "", ""},
		{"refused role", "AWS_PROFILE=r", "[profile r]\nrole_arn = arn\nsource_profile = base", "[base]\n" + keys + "OTHER", "error: credentials of the role arn"},
		{"unknown profile", "AWS_PROFILE=typo", "", "", `error: no profile "typo"`},
		{"half a pair", "AWS_SECRET_ACCESS_KEY=hush", "", "", "error: set both"},
		{"malformed file", "", "", "[default]\nhush", "error: is malformed"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			m := newMockAWS(t, "eu-west-2")
			for variable := range strings.FieldsSeq(tc.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, strings.Replace(value, "URL", m.url, 1))
			}
			write(t, os.Getenv("AWS_CONFIG_FILE"), strings.Replace(tc.config, "URL", m.url, 1))
			write(t, os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), tc.credentials)
			_, err := format.Describe("s3://bucket/a.csv", format.Options{})
			if want, fails := strings.CutPrefix(tc.want, "error: "); fails {
				if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "hush") {
					t.Fatalf("got the error %v, want %q", err, want)
				}
			} else if err != nil || (m.signer == "") != (want == "") || want != "" && !strings.Contains(m.signer, "="+want+"/") {
				t.Fatalf("got the error %v, and the signature %q; want the key %q", err, m.signer, want)
			}
		})
	}
}

func TestGoogleBucketsAreReadAnonymously(t *testing.T) {
	m := newMockAWS(t, "")
	t.Setenv("AWS_ACCESS_KEY_ID", "KEY")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hush")
	if _, err := format.Describe("gs://bucket/a.csv", format.Options{}); err != nil || m.signer != "" {
		t.Errorf("got the error %v, and the signature %q", err, m.signer)
	}
	_, err := format.Describe("gs://bucket/private.csv", format.Options{})
	if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got the error %v", err)
	}
}

func TestListingsArePaged(t *testing.T) {
	var want []string
	for i := range 30 {
		want = append(want, fmt.Sprintf("%02d", i))
	}
	pages := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first, _ := strconv.Atoi(r.FormValue("continuation-token"))
		if after := r.FormValue("start-after"); first == 0 && after != "" {
			first = slices.Index(want, strings.TrimPrefix(after, "a/")) + 1
		}
		var page bytes.Buffer
		for _, key := range want[first:min(first+2, len(want))] {
			fmt.Fprintf(&page, "<Contents><Key>a/%s</Key></Contents>", key)
		}
		fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>%s</ListBucketResult>",
			first+2 < len(want), first+2, &page)
	})
	flaky := storetest.Flaky(2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { flaky(w, r, pages) }))
	defer server.Close()
	storetest.Isolate(t)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	var got []string
	folder, err := remote.Locate("s3://bucket/a", nil)
	if err == nil {
		err = folder.List(t.Context(), true, func(e remote.Entry) bool {
			got = append(got, e.Key)
			return true
		})
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and the error %v", got, err)
	}
}

func TestRetriesAreBounded(t *testing.T) {
	tries, waited := 0, time.Duration(0)
	err := format.Retry(func() (bool, error) {
		tries++
		return true, errors.New("throttled")
	}, func(d time.Duration) { waited += d })
	if tries != 10 || waited > time.Minute || err.Error() != "throttled (tried 10 times)" {
		t.Errorf("%d attempts over %v ended in %v", tries, waited, err)
	}
}
