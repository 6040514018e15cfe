package measure

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// auditAgents compares the conditions of each agent and model, and returns the findings.
func auditAgents(e *record.Experiment, runs []*record.Run) []record.AuditFinding {
	if len(e.Conditions) < 2 {
		return nil
	}
	var order []record.Agent
	byAgent := map[record.Agent]map[string][]*record.Run{}
	for _, run := range runs {
		key := record.Agent{Name: run.Agent, Model: run.Model}
		if byAgent[key] == nil {
			order, byAgent[key] = append(order, key), map[string][]*record.Run{}
		}
		byAgent[key][run.Condition] = append(byAgent[key][run.Condition], run)
	}
	var findings []record.AuditFinding
	for _, key := range order {
		for _, f := range auditConditions(e.Conditions, byAgent[key]) {
			f.Agent, f.Model = key.Name, key.Model
			findings = append(findings, f)
		}
	}
	return findings
}

func auditConditions(conditions []record.Condition, runs map[string][]*record.Run) []record.AuditFinding {
	findings := flatScores(runs)
	baseline := runs[conditions[0].Name]
	for _, c := range conditions[1:] {
		if len(baseline) == 0 || len(runs[c.Name]) == 0 {
			continue
		}
		for _, f := range slices.Concat(armsDiffer(baseline, runs[c.Name]), unevenFailures(baseline, runs[c.Name]), unscoredRuns(baseline, runs[c.Name])) {
			f.Condition = c.Name
			findings = append(findings, f)
		}
	}
	return findings
}

func armsDiffer(baseline, other []*record.Run) []record.AuditFinding {
	var findings []record.AuditFinding
	for _, fact := range []struct {
		name string
		of   func(*record.Run) string
	}{
		{"model", func(r *record.Run) string { return r.ModelUsed }},
		{"agent version", func(r *record.Run) string { return r.AgentVersion }},
		{"target", func(r *record.Run) string { return r.Observed.Target }},
	} {
		a, b := factShares(baseline, fact.of), factShares(other, fact.of)
		if len(a) > 0 && len(b) > 0 && (muchMoreCommon(a, b) || muchMoreCommon(b, a)) {
			findings = append(findings, record.AuditFinding{Kind: record.ArmsDiffer, Evidence: fmt.Sprintf("the %s is %s in %s, and %s in %s",
				fact.name, describeShares(a), baseline[0].Condition, describeShares(b), other[0].Condition)})
		}
	}
	return findings
}

// factShares returns each known value's share of the runs that count.
func factShares(runs []*record.Run, of func(*record.Run) string) map[string]float64 {
	shares, known := map[string]float64{}, 0.0
	for _, run := range runs {
		if value := of(run); value != "" && run.Counts() {
			shares[value]++
			known++
		}
	}
	for value := range shares {
		shares[value] /= known
	}
	return shares
}

// muchMoreCommon reports whether some value has a much larger share in a than in b. That
// is not so for an upgrade midway, which affects both conditions alike, nor for one run
// among many that a provider sent to another model.
func muchMoreCommon(a, b map[string]float64) bool {
	const rare, gap = 0.1, 0.5
	for value, share := range a {
		if b[value] == 0 && share > rare || share-b[value] >= gap {
			return true
		}
	}
	return false
}

func describeShares(shares map[string]float64) string {
	const most = 5
	var parts []string
	for _, value := range slices.Sorted(maps.Keys(shares))[:min(most, len(shares))] {
		if len(shares) == 1 {
			return evidence.Quote(value)
		}
		parts = append(parts, fmt.Sprintf("%s (%.0f%%)", evidence.Quote(value), 100*shares[value]))
	}
	return strings.Join(parts, ", ")
}

// unevenFailures reports a condition that lost many more runs than the other. The gap must
// be about two runs or more. It must also be a quarter of the condition's runs, or else a
// tenth of them and three standard errors.
func unevenFailures(baseline, other []*record.Run) []record.AuditFinding {
	more, less := other, baseline
	if leftOutShare(less) > leftOutShare(more) {
		more, less = less, more
	}
	lost, lostLess := leftOutRuns(more), leftOutRuns(less)
	gap, pooled := leftOutShare(more)-leftOutShare(less), leftOutShare(slices.Concat(more, less))
	se := math.Sqrt(pooled * (1 - pooled) * (1/float64(len(more)) + 1/float64(len(less))))
	if gap*float64(len(more)) < 1.5 || gap < 0.25 && (gap < 0.1 || gap < 3*se) {
		return nil
	}
	f := record.AuditFinding{Kind: record.UnevenFailures}
	for _, run := range lost {
		f.Runs = append(f.Runs, run.ID)
	}
	f.Evidence = fmt.Sprintf("%d of %d runs are left out of %s, and %d of %d of %s; %s ended with %s",
		len(lost), len(more), more[0].Condition, len(lostLess), len(less), less[0].Condition,
		lost[0].ID, evidence.Quote(cmp.Or(lost[0].Detail, string(lost[0].Cause), string(lost[0].Status))))
	return []record.AuditFinding{f}
}

func leftOutRuns(runs []*record.Run) []*record.Run {
	return slices.DeleteFunc(slices.Clone(runs), (*record.Run).Counts)
}

func leftOutShare(runs []*record.Run) float64 {
	return float64(len(leftOutRuns(runs))) / float64(len(runs))
}

// unscoredRuns reports a condition in which too many runs have an undecided check. Those
// runs are no random sample: only a pass needs a quote from the judge, and a grader may
// break only on wrong output.
func unscoredRuns(conditions ...[]*record.Run) []record.AuditFinding {
	var f record.AuditFinding
	var counts []string
	for _, runs := range conditions {
		before := len(f.Runs)
		for _, run := range runs {
			if HasFinding(run, record.BrokenCheck) {
				f.Runs = append(f.Runs, run.ID)
			}
		}
		unscored, counted := len(f.Runs)-before, len(runs)-len(leftOutRuns(runs))
		if stats.TooManyUnknown(counted-unscored, counted) {
			f.Kind = record.UnscoredRuns
		}
		counts = append(counts, fmt.Sprintf("%d of %d runs of %s", unscored, counted, runs[0].Condition))
	}
	if f.Kind == "" {
		return nil
	}
	f.Evidence = "a check is undecided in " + strings.Join(counts, " and ")
	return []record.AuditFinding{f}
}

// flatScores finds checks that every run met, or that none did.
func flatScores(conditions map[string][]*record.Run) []record.AuditFinding {
	count := map[float64]int{}
	scored, arms := 0, 0
	for _, runs := range conditions {
		before := scored
		for _, run := range runs {
			if score, ok := run.Metrics[record.Score]; ok && run.Counts() {
				count[score]++
				scored++
			}
		}
		arms += min(1, scored-before)
	}
	switch {
	case arms < 2:
	case count[1] == scored:
		return []record.AuditFinding{{Kind: record.Ceiling, Evidence: fmt.Sprintf("all %d scored runs have the full score", scored)}}
	case count[0] == scored:
		return []record.AuditFinding{{Kind: record.Floor, Evidence: fmt.Sprintf("all %d scored runs have a score of 0", scored)}}
	}
	return nil
}
