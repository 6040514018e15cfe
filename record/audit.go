package record

// An AuditFinding is one way in which an experiment can mislead, with the runs that show it.
type AuditFinding struct {
	Kind FindingKind `json:"kind"`
	// Invalid findings void the comparisons that they touch; the others warn.
	Invalid bool `json:"invalid"`
	// Agent, Model and Condition say what the finding touches; empty for all.
	Agent     string   `json:"agent,omitempty"`
	Model     string   `json:"model,omitempty"`
	Condition string   `json:"condition,omitempty"`
	Runs      []string `json:"runs,omitempty"`
	// Evidence is that of the first of Runs, if it comes from single runs.
	Evidence string `json:"evidence"`
	Remedy   string `json:"remedy"`
}
