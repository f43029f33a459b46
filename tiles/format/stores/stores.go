// Package stores lets troupe read s3://, gs://, https:// and http:// URLs, and write s3:// ones.
//
// Import it for that effect, and then give a URL wherever package format or expr takes a path:
//
//	import _ "github.com/troupe-array/troupe/tiles/format/stores"
//
// A program that does not import it links no client. The endpoint and the credentials come from
// AWS's usual variables and files. docs/stores.md has the rest.
package stores

import "github.com/troupe-array/troupe/tiles/format/internal/remote"

func init() {
	remote.Register("s3", openS3)
	remote.Register("gs", openGoogle)
	remote.Register("https", openWeb)
	remote.Register("http", openWeb)
}
