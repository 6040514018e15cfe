// Package formats is the one list of the transcript formats that bench reads.
//
// A transcript is recognised by its content, not by who is said to have made it,
// so --agent-cmd and foreign recordings may use any format. The list is apart from
// that of the agents, so that reading a recording links no sandbox or network client.
package formats

import (
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/agent/acp/acpstream"
	"github.com/bench/bench/internal/agent/agy/agystream"
	"github.com/bench/bench/internal/agent/api/benchstream"
	"github.com/bench/bench/internal/agent/claude/claudestream"
	"github.com/bench/bench/internal/agent/codex/codexstream"
	"github.com/bench/bench/internal/agent/gemini/geministream"
	"github.com/bench/bench/internal/agent/opencode/opencodestream"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/internal/transcript/atif"
	"github.com/bench/bench/record"
)

// All returns the formats, in the order in which they are tried.
func All() []transcript.Format {
	return []transcript.Format{
		claudestream.Format(), codexstream.Format(), geministream.Format(), opencodestream.Format(), agystream.Format(),
		atif.Format(), benchstream.Format(), acpstream.Format(),
	}
}

// NewParser returns a parser for a transcript in any of the formats.
func NewParser(observed record.Observed, emit func(transcript.Step)) *transcript.Parser {
	return transcript.NewParser(All(), observed, emit)
}

// Named returns the format that a Trace names, or the zero Format.
func Named(name string) transcript.Format {
	for _, f := range All() {
		if f.Name == name {
			return f
		}
	}
	return transcript.Format{}
}

var sharedDirs = sync.OnceValue(func() (dirs []string) {
	for _, f := range All() {
		if f.SharedDir != "" {
			dirs = append(dirs, f.SharedDir)
		}
	}
	return dirs
})

// InSharedDir reports whether a path is in a folder that some agent shares between its runs.
func InSharedDir(name string) bool {
	return slices.ContainsFunc(sharedDirs(), func(dir string) bool { return strings.Contains(name, dir) })
}

// WithoutTracing returns stderr less the lines that an agent printed only because bench asked for them.
func WithoutTracing(stderr string) string {
	lines := strings.SplitAfter(stderr, "\n")
	for _, f := range All() {
		if f.TracingMark != "" {
			lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, f.TracingMark) })
		}
	}
	return strings.Join(lines, "")
}
