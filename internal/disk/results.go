package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These names identify a results folder. Package resultdir names its other files.
const (
	ResultsHeader = "experiment.json"
	ResultsRuns   = "runs"
)

// IsResults recognises a results folder of bench's, under any name.
func IsResults(dir string) bool {
	has := func(name string) bool { return Exists(filepath.Join(dir, name)) }
	return has(ResultsHeader) && (has(ResultsRuns) || has(".gitattributes"))
}

// SiteManifest lists, in a published site, the files that bench wrote.
const SiteManifest = ".bench-site"

// Published returns the names at the top of dir that bench publish wrote there; nil if
// it wrote none. Such pages hold the guidance and the transcripts, so they must be
// kept from agents, while the rest of dir may be the user's own.
func Published(dir string) []string {
	manifest := filepath.Join(dir, SiteManifest)
	if info, err := os.Lstat(manifest); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	list, _ := os.ReadFile(manifest) // one that cannot be read names nothing more
	names := []string{SiteManifest}
	for file := range strings.FieldsSeq(string(list)) {
		if first, _, _ := strings.Cut(file, "/"); filepath.IsLocal(first) && first != "." {
			names = append(names, first)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
