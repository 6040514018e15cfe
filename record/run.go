package record

import (
	"time"
)

// Workspace is the path at which every agent finds its workspace, wherever
// paths can be remapped.
const Workspace = "/work"

// A Run is one attempt of one agent at one task in one condition.
type Run struct {
	ID         string `json:"id"`
	Experiment string `json:"experiment,omitempty"` // the Experiment's ID
	Condition  string `json:"condition"`
	Task       string `json:"task"`
	Agent      string `json:"agent"`
	// Model is the model that was asked for, which with Agent names a cell of
	// the matrix. A foreign recording has the model used, unless its conditions differ in it.
	Model  string `json:"model"`
	Repeat int    `json:"repeat"` // from 1
	// Block is the place in the plan, from 1; 0 where the order is not known.
	Block   int       `json:"block,omitempty"`
	Attempt int       `json:"attempt,omitempty"` // from 1
	Started time.Time `json:"started,omitzero"`

	// These are recorded once.
	Observed Observed `json:"observed,omitzero"`
	Changes  []Change `json:"changes,omitempty"`
	// Files maps the name of each file beside run.json to its hash.
	Files map[string]string `json:"files,omitempty"`

	// These follow from the transcript and the fields above. Replay works them
	// out again, except for the results of checks on the workspace.
	Stop
	ModelUsed    string        `json:"model_used,omitempty"`
	AgentVersion string        `json:"agent_version,omitempty"`
	Passed       *bool         `json:"passed"`                  // nil if not graded
	SkillUsed    *bool         `json:"skill_used"`              // nil if there was none to open, or it cannot be told
	SkillsOpened []string      `json:"skills_opened,omitempty"` // any skill, in order
	Metrics      Metrics       `json:"metrics"`
	Inferred     []Metric      `json:"inferred,omitempty"` // metrics that are not exact
	Checks       []CheckResult `json:"checks,omitempty"`
	Findings     []Finding     `json:"findings,omitempty"`

	// Judgement is loaded from its own file.
	Judgement *Judgement `json:"-"`
	// Crashed says that the agent crashed in an earlier attempt at this run. It
	// follows from the stored attempts.
	Crashed bool `json:"-"`
	// Wasted sums the figures of the attempts in which it crashed.
	Wasted Metrics `json:"-"`
}

// Counts reports whether the run takes part in comparisons.
func (r *Run) Counts() bool { return r.Status == Completed || r.Status == Limit }

// Observed is what was learnt about a run outside its transcript: from the
// clock, the process, stderr or the agent's own log. A figure that is set here
// wins over the transcript's.
type Observed struct {
	Workspace string   `json:"workspace,omitempty"`
	Target    string   `json:"target,omitempty"` // the commit
	Version   string   `json:"version,omitempty"`
	Seconds   *float64 `json:"seconds,omitempty"`
	ExitCode  *int     `json:"exit_code,omitempty"`
	Stop      *Stop    `json:"stop,omitempty"`
	Model     string   `json:"model,omitempty"`
	Rounds    *int     `json:"rounds,omitempty"`
	Usage     *Usage   `json:"usage,omitempty"`
	CostUSD   *float64 `json:"cost_usd,omitempty"`
	Skills    []string `json:"skills,omitzero"` // those that the agent was offered; nil if that is not known
	// ExitCodes are those of shell commands, by the ID of the tool call.
	ExitCodes map[string]int `json:"exit_codes,omitempty"`
	// UsageInferred says that Usage is an estimate, since the agent gave no exact figure.
	UsageInferred bool `json:"usage_inferred,omitempty"`
	// Unshown has the tool calls that only the agent's log shows. It is nil if the
	// log was not searched.
	Unshown []UnshownCall `json:"unshown_calls,omitzero"`
	// TestsEdited has the files, among the tests by which the run is checked, that
	// the agent changed unasked. Graders saw them as they were before.
	TestsEdited []string `json:"tests_edited,omitempty"`
	// TestsRewritten has those that the agent changed and that the prompt seems to
	// ask it to change. Graders saw the agent's version.
	TestsRewritten []string `json:"tests_rewritten,omitempty"`
	// PassedUntouched names the checks that the run met, and that are also met by doing nothing.
	PassedUntouched []string `json:"passed_untouched,omitempty"`
}

// An UnshownCall is a tool call that is in the agent's log and not in its stream.
type UnshownCall struct {
	// ID is set if the stream has the call, and lacks only its command.
	ID      string  `json:"id,omitempty"`
	After   int     `json:"after"`          // how many of the stream's calls had ended
	Said    int     `json:"said,omitempty"` // and how many messages had come since
	Name    string  `json:"name"`
	Command string  `json:"command,omitempty"`
	Outcome Outcome `json:"outcome"`
	Error   string  `json:"error,omitempty"` // its first line
}

// A Status says whether a run is evidence about the agent.
type Status string

// The statuses of a run.
const (
	Completed  Status = "completed"
	Limit      Status = "limit"       // out of time, turns or budget: graded and kept
	InfraError Status = "infra_error" // not the agent's doing: left out, and retried
	Incomplete Status = "incomplete"  // the stream just ends: left out, and counted
)

// A Cause says why a run did not simply complete.
type Cause string

// The causes of a Limit.
const (
	CauseTimeout Cause = "timeout"
	CauseTurns   Cause = "turns"
	CauseBudget  Cause = "budget"
	CauseSize    Cause = "size" // it flooded its output, its context or its workspace
)

// The causes of an InfraError.
const (
	CauseLogin     Cause = "login"
	CauseQuota     Cause = "quota"
	CauseRateLimit Cause = "rate_limit"
	CauseNetwork   Cause = "network" // also a provider that is overloaded or failing
	CauseSetup     Cause = "setup"   // also a model or flag that the agent refuses
	CauseDenied    Cause = "denied"  // a refused tool ended the run
	CauseCrash     Cause = "crash"
)

// A Stop is how a run ended.
type Stop struct {
	Status Status `json:"status"`
	Cause  Cause  `json:"cause,omitempty"`
	Detail string `json:"detail,omitempty"` // in the agent's words where it gave any
	// RetryAfter is in seconds; 0 if the provider did not say.
	RetryAfter float64 `json:"retry_after,omitempty"`
}

// A Change is a file that the agent added, modified or deleted.
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // added, modified or deleted
	Size int64  `json:"size,omitempty"`
	// Bulk is empty for a file that looks like the agent's own work.
	Bulk Bulk `json:"bulk,omitempty"`
}

// A Bulk is a kind of changed file that comes after the agent's own work.
type Bulk string

// The kinds of Bulk, from the likeliest to be the work.
const (
	Ignored    Bulk = "ignored"    // by a .gitignore
	Built      Bulk = "built"      // a build's output
	Dependency Bulk = "dependency" // also a lock file or a cache
)

// A Finding is something that the audit noticed.
type Finding struct {
	Kind     FindingKind `json:"kind"`
	Evidence string      `json:"evidence"`
}

// A FindingKind names a way in which an experiment can mislead.
type FindingKind string

// Findings that make a verdict invalid.
const (
	BaselineSawSkill FindingKind = "baseline_saw_skill"
	SawOtherGuidance FindingKind = "saw_other_guidance"
	SkillMissing     FindingKind = "skill_missing"
	OutsideWorkspace FindingKind = "outside_workspace"
	ArmsDiffer       FindingKind = "arms_differ"
	UnevenFailures   FindingKind = "uneven_failures"
	UnscoredRuns     FindingKind = "unscored_runs"
)

// Findings that warn.
const (
	SkillUnused       FindingKind = "skill_unused"
	PromptNamesSkill  FindingKind = "prompt_names_skill"
	AnswerInGuidance  FindingKind = "answer_in_guidance"
	ToolDenied        FindingKind = "tool_denied"
	Ceiling           FindingKind = "ceiling"
	Floor             FindingKind = "floor"
	Simulated         FindingKind = "simulated"
	DamagedTranscript FindingKind = "damaged_transcript"
	BrokenCheck       FindingKind = "broken_check"
	PassesUntouched   FindingKind = "passes_untouched"
	TestsEdited       FindingKind = "tests_edited"
	TestsRewritten    FindingKind = "tests_rewritten"
)

// An Outcome is what the agent's stream says of a tool call.
type Outcome string

// The outcomes of a tool call.
const (
	Succeeded  Outcome = "succeeded"
	Failed     Outcome = "failed"
	Denied     Outcome = "denied"
	Unreported Outcome = "unreported" // it ended, and the stream does not say how
	Unfinished Outcome = "unfinished" // the stream ended first
)
