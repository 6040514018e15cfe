package transcript

import (
	"github.com/bench/bench/internal/transcript/loose"
)

// A Format is one kind of transcript. It also holds what must be known of the
// agent that writes it, in order to judge a recording without running that agent.
type Format struct {
	Name string
	// Matches reports whether an event belongs to this format and to no other.
	// The first such event decides the format of a transcript.
	Matches    func(event loose.Fields) bool
	NewDecoder func(*Builder) Decoder

	// BuiltInSkills are the skills that the agent lists even in an empty HOME.
	BuiltInSkills []string
	// Invokes reports whether a prompt makes the agent load a skill by naming it,
	// which leaves no event in the transcript. It is nil if no prompt can.
	Invokes func(prompt, skill string) bool
	// ShellKeepsDir says that each command starts in the folder where the last one ended.
	ShellKeepsDir bool
	// SharedDir is part of the path of a folder that all the agent's runs on a machine share.
	SharedDir string
	// StartupNotices are the starts of lines that the agent prints to stderr in every run.
	StartupNotices []string
	// TracingMark is in each line that the agent prints to stderr only because bench asks it to.
	TracingMark string
}

// A Decoder passes the events of one transcript to a Builder. It keeps the trace
// up to date as it goes, and keeps no more of the past than it must.
type Decoder interface {
	// Decode reads one JSON object, which it must not keep. It changes nothing
	// if it returns an error, and passes over events that it does not know.
	Decode(line []byte) error
	// Finish is called once, when the transcript has ended.
	Finish()
}
