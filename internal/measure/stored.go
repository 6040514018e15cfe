package measure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/record"
)

// This file has the questions that several stages ask of stored records.

// Touches reports whether f bears on the comparison of a condition with the baseline.
func Touches(f record.AuditFinding, agent, model, baseline, condition string) bool {
	return (f.Agent == "" && f.Model == "" || f.Agent == agent && f.Model == model) &&
		(f.Condition == "" || f.Condition == baseline || f.Condition == condition)
}

// HasFinding reports whether the audit found something of that kind in the run.
func HasFinding(r *record.Run, kind record.FindingKind) bool {
	return slices.ContainsFunc(r.Findings, func(f record.Finding) bool { return f.Kind == kind })
}

// AgentFailed reports whether an attempt was lost to the agent itself, and not to
// its provider or the machine. Guidance can cause that, so a retry must not hide it.
func AgentFailed(r *record.Run) bool {
	return r.Status == record.InfraError && (r.Cause == record.CauseCrash || r.Cause == record.CauseDenied)
}

// CheckEffort refuses a metric that cannot be the primary one.
func CheckEffort(m record.Metric) error {
	var efforts []string
	for _, info := range record.AllMetrics {
		if info.Relative {
			efforts = append(efforts, string(info.Metric))
		}
	}
	if !slices.Contains(efforts, string(m)) {
		return fmt.Errorf("--primary %q is not a measure of effort; use one of %s", m, strings.Join(efforts, ", "))
	}
	return nil
}
