package skill

import "fmt"

// A Severity says how much a problem matters.
type Severity string

// The severities.
const (
	Error   Severity = "error" // agents drop the skill, or bench cannot install it
	Warning Severity = "warning"
)

// A Problem is something wrong with a skill.
type Problem struct {
	File     string   `json:"file"` // a slash path in the skill's folder
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
}

func warning(line int, rule, format string, args ...any) Problem {
	return Problem{Line: line, Severity: Warning, Rule: rule, Message: fmt.Sprintf(format, args...)}
}

func failure(line int, rule, format string, args ...any) Problem {
	p := warning(line, rule, format, args...)
	p.Severity = Error
	return p
}
