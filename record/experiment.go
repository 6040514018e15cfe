// Package record holds the types that every stage shares. The runner writes them;
// analysis, replay and reports only read them.
//
// They are stored as plain JSON files in a results folder, so that a recording can
// be committed, and a changed run shows in a diff.
package record

import (
	"time"
)

// Format is the version of the results folder that this release writes.
const Format = 2

// The conditions of an ordinary experiment.
const (
	Plain  = "plain"
	Guided = "guided"
	// Placebo has neutral text in place of the guidance.
	Placebo = "placebo"
)

// A Kind says which question an experiment asks.
type Kind string

// The kinds of experiment.
const (
	KindCompare Kind = "compare" // does the guidance help?
	KindTrigger Kind = "trigger" // does the skill fire when it should?
)

// An Experiment is the header of a results folder: what was run, and how.
// Most of its fields are empty if it is Foreign.
type Experiment struct {
	Format int  `json:"format"`
	Kind   Kind `json:"kind"`
	// ID is a hash of the inputs and the seed. The shards of one experiment share it.
	ID      string    `json:"id"`
	Bench   string    `json:"bench"` // version of the program
	Created time.Time `json:"created,omitzero"`
	Label   string    `json:"label,omitempty"`
	// Spec is what the user asked for, and what --resume reads.
	Spec Spec `json:"spec,omitzero"`
	// Args is the Spec as a command line, after the program's name. It is only for showing to readers.
	Args []string `json:"args,omitempty"`
	// From is the folder in which bench was run, relative to the results folder.
	From string `json:"from,omitempty"`
	// EnvDigests has a keyed hash of each granted variable that is no credential, by
	// which a resume notices another value. EnvKey identifies the key, which is not stored.
	EnvDigests map[string]string `json:"env_digests,omitempty"`
	EnvKey     string            `json:"env_key,omitempty"`

	Sandbox string `json:"sandbox,omitempty"`

	Suite      Suite       `json:"suite"`
	Target     *Target     `json:"target,omitempty"`
	Agents     []Agent     `json:"agents"`
	Conditions []Condition `json:"conditions"` // the baseline is first
	Tasks      []Task      `json:"tasks"`
	// OmittedTasks names the suite's tasks that --only left out.
	OmittedTasks []string `json:"omitted_tasks,omitempty"`
	Design       Design   `json:"design"`
	// Concluded says that the stopping rule of Design.Auto ended the experiment. It is stored
	// because a later release may stop by other rules.
	Concluded bool   `json:"concluded,omitempty"`
	Judge     string `json:"judge,omitempty"`
	// Prices are by model name; the key "" stands for every other model.
	Prices map[string]Price `json:"prices,omitempty"`
	Shard  *Shard           `json:"shard,omitempty"`
	// MissingShards lists the shards that a merged experiment lacks.
	MissingShards []int `json:"missing_shards,omitempty"`

	// Notes tell the reader what was done to keep the conditions fair.
	Notes []string `json:"notes,omitempty"`
	// Saved lists, as slash paths, the runs and judgements that the folder held when
	// bench last closed it, so that replay can notice a deleted one.
	Saved []string `json:"saved,omitempty"`
}

// Foreign reports whether the runs were recorded by another tool than bench.
func (e *Experiment) Foreign() bool { return e.Format == 0 }

// ConditionNames returns the names of the conditions, the baseline's first.
func (e *Experiment) ConditionNames() []string {
	names := make([]string, len(e.Conditions))
	for i, c := range e.Conditions {
		names[i] = c.Name
	}
	return names
}

// An Origin says where an input came from and what it held.
type Origin struct {
	// Source is a built-in name, a URL, or for a local input its path.
	Source string `json:"source,omitempty"`
	// Local marks an input that can go stale. In a stored experiment its Source
	// is a slash path relative to the results folder.
	Local bool   `json:"local,omitempty"`
	Hash  string `json:"hash,omitempty"`
}

// A Suite names the suite that the tasks came from.
type Suite struct {
	Name string `json:"name"`
	Origin
}

// A Target is the repository that the agent works in.
type Target struct {
	Repo   string `json:"repo"`
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	Build  string `json:"build,omitempty"`
	Bin    string `json:"bin,omitempty"`
}

// An Agent is one cell of the matrix of agents and models.
type Agent struct {
	Name    string `json:"name"`
	Model   string `json:"model,omitempty"` // as asked for; empty for the agent's default
	Version string `json:"version,omitempty"`
	Command string `json:"command,omitempty"` // from --agent-cmd
}

// A Condition is one arm of the experiment.
type Condition struct {
	Name     string     `json:"name"`
	Guidance []Guidance `json:"guidance,omitempty"`
}

// A GuidanceKind says how an agent comes to read the guidance.
type GuidanceKind string

// The kinds of guidance.
const (
	Skill GuidanceKind = "skill" // listed to the agent, which may open it
	Rules GuidanceKind = "rules" // always in the agent's context
)

// Guidance is a skill or rules file that a condition has.
type Guidance struct {
	Kind GuidanceKind `json:"kind"`
	Name string       `json:"name"`
	Origin
	InPrompt bool   `json:"in_prompt,omitempty"` // given as a preamble, with --inject prompt
	Text     string `json:"text,omitempty"`      // SKILL.md or the rules file, whole
	// Files are a skill's other files. Foreign recordings lack them, as do older ones of ours.
	Files []GuidanceFile `json:"files,omitempty"`
}

// A GuidanceFile is a file that is installed beside a skill's SKILL.md.
type GuidanceFile struct {
	Path string `json:"path"` // a slash path in the skill's folder
	// Text is empty for a file that is binary, or past the bound on what is stored.
	Text string `json:"text,omitempty"`
	// Shared is set if a task's workspace has a file at Path in every condition,
	// or its prompt asks for one. To name that path is then not to name the skill's file.
	Shared bool `json:"shared,omitempty"`
}

// A Design says how many runs are made and how they are judged. It is fixed
// before the first run, since a rule chosen after the fact proves nothing.
type Design struct {
	Seed uint64 `json:"seed"`
	// Runs is the number of runs per task and condition; 0 under Auto.
	Runs int `json:"runs,omitempty"`
	// Auto stops as soon as the answer is settled, within MaxBlocks in total.
	Auto      bool    `json:"auto,omitempty"`
	MaxBlocks int     `json:"max_blocks,omitempty"`
	Primary   Metric  `json:"primary,omitempty"`    // the effort metric; empty for tokens
	MinEffect float64 `json:"min_effect,omitempty"` // 0.2 is 20%; 0 for that default
	// Looks holds the earlier values of Runs (under Auto, of MaxBlocks), if a resume
	// has raised it. The user saw a result at each, which the intervals allow for.
	Looks []int `json:"looks,omitempty"`
	// Stops holds the number of blocks made each time that bench stopped short of
	// the plan by itself, as on a budget or a quota, and showed the result so far.
	Stops []int `json:"stops,omitempty"`
	// Timeout is the agent's time in seconds, for tasks that set none.
	Timeout float64 `json:"timeout,omitempty"`
}

// A Price is in US dollars per million tokens.
type Price struct {
	Input      float64 `json:"input"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
	Output     float64 `json:"output"`
}

// A Shard is one machine's share of the blocks.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
}
