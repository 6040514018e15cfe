package record

// A Spec is what the user asked for: the command, and the settings that a resume
// must repeat. Each setting is the flag named by its JSON key, or by its flag tag
// if it has one, and its zero value is that flag's default.
//
// In a stored Spec, a path is a slash path relative to the results folder and
// starts with "./" or "../", and "[redacted]" stands for each secret. The holds
// tag says which settings need that treatment.
type Spec struct {
	// Command is the command that made the experiment: "run", "trigger" or "improve".
	Command string `json:"command" flag:"-"`

	Suite     string   `json:"suite,omitempty" holds:"path"`
	Tasks     []string `json:"task,omitempty"`
	Questions string   `json:"questions,omitempty" holds:"path"`
	Only      []string `json:"only,omitempty"`

	Skills        []string `json:"skill,omitempty" holds:"path"`
	GuideCmd      string   `json:"guide_cmd,omitempty" holds:"command"`
	BaselineSkill string   `json:"baseline_skill,omitempty" holds:"path"`
	Placebo       bool     `json:"placebo,omitempty"`
	AA            bool     `json:"aa,omitempty"`
	Inject        string   `json:"inject,omitempty"`

	Repo      string `json:"repo,omitempty" holds:"path"`
	Branch    string `json:"branch,omitempty"`
	TargetBin string `json:"target_bin,omitempty"`
	Build     string `json:"build,omitempty" holds:"command"`
	NoBuild   bool   `json:"no_build,omitempty"`

	Agents     []string         `json:"agent,omitempty"`
	AgentCmd   string           `json:"agent_cmd,omitempty" holds:"command"`
	Models     []string         `json:"model,omitempty"`
	Judge      string           `json:"judge,omitempty"`
	JudgeSkill string           `json:"judge_skill,omitempty" holds:"path"`
	Prices     map[string]Price `json:"price,omitempty"`
	Env        []string         `json:"env,omitempty" holds:"variable"` // each NAME or NAME=value

	Runs      int     `json:"runs,omitempty"`
	Auto      bool    `json:"auto,omitempty" flag:"runs"` // --runs auto
	MaxBlocks int     `json:"max_blocks,omitempty"`
	Primary   Metric  `json:"primary,omitempty"`
	MinEffect float64 `json:"min_effect,omitempty"` // 0.2 is 20%
	Seed      uint64  `json:"seed,omitempty"`

	Jobs      int     `json:"jobs,omitempty"`
	Timeout   float64 `json:"timeout,omitempty"`  // seconds
	MaxCost   float64 `json:"max_cost,omitempty"` // US dollars
	MaxTokens int64   `json:"max_tokens,omitempty"`
	Sandbox   string  `json:"sandbox,omitempty"`
	Image     string  `json:"image,omitempty"`

	Label         string `json:"label,omitempty"`
	HTML          bool   `json:"html,omitempty"`
	KeepWorkspace bool   `json:"keep_workspace,omitempty"`

	Trigger TriggerSpec `json:"trigger,omitzero"`
	Improve ImproveSpec `json:"improve,omitzero"`
}

// A TriggerSpec holds the settings that only bench trigger has.
type TriggerSpec struct {
	Source    string `json:"source,omitempty" holds:"path"` // the command's argument
	Prompts   string `json:"prompts,omitempty" holds:"path"`
	Generator string `json:"generator,omitempty"`
	Count     int    `json:"count,omitempty"`
	NoJudge   bool   `json:"no_judge,omitempty"`
}

// An ImproveSpec holds the settings that only bench improve has.
type ImproveSpec struct {
	Reviser   string   `json:"reviser,omitempty"`
	Revisions int      `json:"revisions,omitempty"`
	TrainRuns int      `json:"train_runs,omitempty"`
	HoldOut   []string `json:"hold_out,omitempty"`
}
