// Package version tells which release of bench is running. A release build has it
// from the linker, and any other from the module's version in the build information.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker.
var release string

// String returns the version, or "devel" if it is not known.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == "github.com/bench/bench" && strings.HasPrefix(m.Version, "v") {
				return m.Version
			}
		}
	}
	return "devel"
}
