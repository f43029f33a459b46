package cli

import "runtime/debug"

// release is set by the linker, in the builds of .ci/release.
var release string

// version is the release's, or else the module's, which names the commit if that has no tag.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
