package analyze

import (
	"slices"

	"github.com/bench/bench/internal/stats"
	"github.com/bench/bench/record"
)

// A Result is everything that can be said of an experiment's runs. A figure
// that the runs cannot tell is nil, and null in JSON; none is NaN or infinite.
type Result struct {
	Primary   record.Metric `json:"primary"`    // the effort metric that verdicts rest on
	MinEffect float64       `json:"min_effect"` // 0.2 is 20%
	// Summaries has one entry per agent, model and condition that has runs,
	// with the baseline first.
	Summaries []Summary `json:"summaries"`
	// Comparisons has one entry per agent, model and condition but the baseline.
	// It has none where either side has no runs at all.
	Comparisons []Comparison `json:"comparisons"`
	// Missing counts the planned comparisons that are absent for that reason.
	Missing  int                   `json:"missing_comparisons,omitempty"`
	Findings []record.AuditFinding `json:"findings"`
	// Trigger is set for a trigger experiment, which has no comparisons.
	Trigger *TriggerResult `json:"-"`
	// Resumed counts the times that runs were added after the result could be seen.
	Resumed int `json:"-"`
}

// Invalid reports whether the audit found a fault that voids a verdict.
func (r *Result) Invalid() bool {
	return slices.ContainsFunc(r.Findings, func(f record.AuditFinding) bool { return f.Invalid })
}

// Sides returns the summaries of the two conditions that c compares.
func (r *Result) Sides(c Comparison) (baseline, treated Summary) {
	for _, s := range r.Summaries {
		switch {
		case s.Agent != c.Agent || s.Model != c.Model:
		case s.Condition == c.Baseline:
			baseline = s
		case s.Condition == c.Condition:
			treated = s
		}
	}
	return baseline, treated
}

// A Summary describes the runs of one condition with one agent and model.
type Summary struct {
	Agent     string `json:"agent"`
	Model     string `json:"model"`
	Condition string `json:"condition"`
	Runs      int    `json:"runs"`     // those that count
	LeftOut   int    `json:"left_out"` // infra errors and incomplete runs
	Limits    int    `json:"limits"`   // of Runs, those that hit a limit
	Tasks     int    `json:"tasks"`
	// Metrics lacks a metric that no run has.
	Metrics map[record.Metric]Level `json:"metrics"`
	// Pass is nil if no run was graded.
	Pass *Proportion `json:"pass"`
	// PassK is for k from 1 to the fewest graded runs of any task, at most 10.
	PassK []PassK `json:"pass_k,omitempty"`
	// SkillUsed is nil if no run tells whether the skill was opened.
	SkillUsed *Proportion `json:"skill_used"`
	// Strict has the figures that change when unfinished runs count as failures and
	// failed runs earn no saving: the mean score, the PassRate, and the medians of the rest.
	Strict map[record.Metric]float64 `json:"strict,omitempty"`
}

// PassRate names the share of runs that pass, where it stands among the metrics. No run stores it.
const PassRate record.Metric = "pass_rate"

// A Level describes the values of one metric in one condition.
type Level struct {
	N      int     `json:"n"`
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Total  float64 `json:"total"`
}

// A Proportion is Count out of N, with its 95% interval.
type Proportion struct {
	Count int     `json:"count"`
	N     int     `json:"n"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// PassK is the chance that K runs of a task pass, averaged over the tasks.
type PassK struct {
	K   int     `json:"k"`
	Any float64 `json:"pass_at_k"`  // pass@k: at least one of them
	All float64 `json:"pass_all_k"` // pass^k: every one
}

// A Verdict says what a condition does to the agent, on these tasks.
type Verdict string

// The verdicts. A comparison gets the first that applies.
const (
	Invalid      Verdict = "invalid"
	Mixed        Verdict = "mixed"
	Worse        Verdict = "worse"
	Better       Verdict = "better"
	Cheaper      Verdict = "cheaper" // effort fell, and nothing shows that the work was done
	NoDifference Verdict = "no_difference"
	Inconclusive Verdict = "inconclusive"
)

func (v Verdict) claimsDifference() bool { return v == Better || v == Worse || v == Cheaper }

// A Reason says why a difference that the runs show did not decide the verdict.
type Reason string

// The reasons.
const (
	TasksNotRun    Reason = "tasks_not_run"   // some planned tasks have no runs
	TradeOff       Reason = "trade_off"       // score and effort went one each way
	BillMoved      Reason = "bill_moved"      // the bill went the other way
	PlaceboMatches Reason = "placebo_matches" // neutral text may do as well
	WarmCache      Reason = "warm_cache"      // the provider's cache may be the cause
	ScoreMayFall   Reason = "score_may_fall"  // the cheaper condition seems to score less
	MoreLimits     Reason = "more_limits"     // the cheaper condition hit a limit more often
	FewerPasses    Reason = "fewer_passes"    // the pass rate went the other way
	UnknownEffort  Reason = "unknown_effort"  // the cheaper condition's effort is unknown for a whole task
	UnfinishedRuns Reason = "unfinished_runs" // it does not hold with those counted as failures
	AllFail        Reason = "all_fail"        // every run scored 0
	TaskBroken     Reason = "task_broken"     // one condition always fails some task
	FailedRuns     Reason = "failed_runs"     // it does not hold if failed runs earn no saving
	Unchecked      Reason = "unchecked"       // no check shows that the work was done
)

// A Comparison sets one condition against the baseline.
type Comparison struct {
	Agent     string  `json:"agent"`
	Model     string  `json:"model"`
	Baseline  string  `json:"baseline"`
	Condition string  `json:"condition"`
	Verdict   Verdict `json:"verdict"`
	Basis
	// MoreLimits says that a larger share of the condition's runs hit a limit than of the baseline's.
	MoreLimits bool `json:"more_limits,omitempty"`
	// MoreUnfinished says that no run has a score, and that more of the condition's
	// runs than of the baseline's crashed, hit a limit or were left out.
	MoreUnfinished bool `json:"more_unfinished,omitempty"`
	// BrokenTask names a task that the condition fails in every run and the baseline in none.
	BrokenTask string `json:"broken_task,omitempty"`
	// IdleRuns counts the condition's runs that changed no file and did not fail, in
	// tasks where all such runs of the baseline changed some.
	IdleRuns int `json:"idle_runs,omitempty"`
	// Faults are the kinds of finding that make the verdict Invalid.
	Faults []record.FindingKind `json:"-"`
	// NotRun counts the planned tasks that have no runs to compare.
	NotRun int `json:"tasks_not_run,omitempty"`
	// Bill says how what the user pays has moved, as far as the runs tell.
	Bill []BillChange `json:"bill,omitempty"`
	// General is the second claim, about tasks like these.
	General General `json:"general"`
	// Settle is set if the verdict is inconclusive and more runs could end that.
	Settle *MoreRuns `json:"settle,omitempty"`
	// Metrics lacks a metric that either side has no value of.
	Metrics map[record.Metric]Difference `json:"metrics"`
	// Pass compares the pass rates; its medians are the two rates. It is nil
	// unless both sides were graded.
	Pass *Difference `json:"pass,omitempty"`
	// Tasks is the breakdown, in the order of the experiment's tasks.
	Tasks []TaskComparison `json:"tasks"`
	// AllTasks also counts the experiment's tasks that are not in the breakdown.
	AllTasks int `json:"-"`
	// Zero is the value that stood in for an effort of 0 in the ratio, and 0 if none had to.
	Zero float64 `json:"-"`
	// EvenCost is the effect on cost had every run of a task found as much in the
	// provider's cache. It is nil unless that takes away most of a clear effect.
	EvenCost *float64 `json:"even_cache_cost,omitempty"`
}

// A Basis is what a verdict rests on.
type Basis struct {
	Reason    Reason     `json:"reason,omitempty"`
	Objection Objection  `json:"-"`
	Score     Conclusion `json:"score"`
	Effort    Conclusion `json:"effort"`
}

// An Objection holds the particulars of a Reason. Most of its fields are empty for each.
type Objection struct {
	Metric record.Metric // what Estimate is of; empty for the pass rate
	Estimate
	Bill *BillChange
	// Task is the task at fault, and Condition the condition in which it is.
	Task, Condition string
}

// A Conclusion is what the runs say of score alone, or of effort alone.
type Conclusion struct {
	Metric record.Metric `json:"metric"`
	// Verdict is never Mixed, and is empty if the metric was not recorded.
	Verdict  Verdict `json:"verdict"`
	Estimate `json:"-"`
	// Unknown says that the metric is missing from too many runs to be compared.
	Unknown bool `json:"-"`
	// Tasks counts the tasks that have the metric, and Wins those on which the condition did better.
	Tasks, Wins int `json:"-"`
}

// General is the claim about tasks like these, in which a task counts once
// however often it ran.
type General struct {
	Tasks   int     `json:"tasks"`
	Verdict Verdict `json:"verdict"` // Inconclusive with too few tasks
	// Needed is the fewest tasks that a claim takes, and 0 if there are enough.
	Needed int `json:"-"`
	// Basis is set if there are enough tasks. Capped says that it would give a
	// stronger verdict than the one on these tasks, which stands in its place.
	Basis  Basis `json:"-"`
	Capped bool  `json:"-"`
	// Score and Effort are nil with too few tasks.
	Score  *Estimate `json:"score"`
	Effort *Estimate `json:"effort"`
}

// MoreRuns says about how many runs would settle an inconclusive verdict.
type MoreRuns struct {
	// Runs is the value for --runs: per task and condition, with those made.
	Runs int `json:"runs"`
	// MaxBlocks is the value for --max-blocks, and 0 unless the design is Auto.
	MaxBlocks int `json:"max_blocks,omitempty"`
	// More is the number of agent runs that this adds to the whole experiment.
	More int `json:"more"`
}

// A Difference compares one metric. Delta and the Estimate are relative for a
// metric that is Relative (-0.31 is 31% less) and absolute otherwise.
type Difference struct {
	BaselineMedian float64 `json:"baseline_median"`
	Median         float64 `json:"median"`
	// Delta compares the medians, and is no test. It is nil for a ratio to 0.
	Delta *float64 `json:"delta"`
	Estimate
	BaselineN int `json:"baseline_n"`
	N         int `json:"n"`
	// Strict is the same comparison by the strict count, in which unfinished runs
	// fail and failed runs earn no saving. It is nil if that changes no value.
	Strict *Difference `json:"strict,omitempty"`
	// OverPlacebo is the effect with the placebo as the baseline, if there is one.
	OverPlacebo *Estimate `json:"over_placebo,omitempty"`
}

// An Estimate is an effect within tasks, with how sure it is. The interval and
// P are adjusted alike for the other comparisons and for repeated looks, so the
// interval leaves out 0 exactly when P is below 0.05.
type Estimate struct {
	// Effect is nil if no task has runs on both sides.
	Effect *float64 `json:"effect"`
	// Low, High and P are nil with too few runs to tell the noise. Low and High
	// alone are nil for a ratio that could be anything.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	P    *float64 `json:"p"`
}

// Significant reports whether the interval leaves out 0.
func (e Estimate) Significant() bool { return e.P != nil && *e.P < stats.Alpha }

// A TaskComparison is a Comparison on one task, of score and effort alone.
type TaskComparison struct {
	Task string `json:"task"`
	// Score and Effort are adjusted for the number of tasks, and nil if either
	// side has no value.
	Score  *Difference `json:"score"`
	Effort *Difference `json:"effort"`
	// Hurts marks a task whose score fell by 0.1 or whose effort rose by the
	// minimum effect. It points to transcripts worth reading, and is no test.
	Hurts bool `json:"hurts"`
}

// An Outlook says what a plan can be expected to show, and to cost.
type Outlook struct {
	Runs int `json:"runs"` // agent runs; under Auto, the most
	// Detectable is the smallest saving in effort found 4 times in 5 (0.3 is
	// 30%), and nil if the plan is TooSmall.
	Detectable *float64 `json:"detectable"`
	// Noise is the standard deviation of log effort that Detectable rests on.
	Noise float64 `json:"noise"`
	// Measured says that Noise comes from earlier runs and is not assumed.
	Measured bool `json:"measured"`
	// TooSmall says that no outcome of the plan could give a verdict.
	TooSmall bool `json:"too_small"`
	// CostUSD, Tokens and Seconds are totals over Runs, nil if no earlier run tells.
	CostUSD *float64 `json:"cost_usd"`
	Tokens  *float64 `json:"tokens"`
	Seconds *float64 `json:"seconds"`
	// Least is the smallest --runs, or under Auto --max-blocks, that is not TooSmall. It is 0 unless this plan is.
	Least int `json:"-"`
}

// Tested returns the comparisons that gates and badges go by. A placebo is a
// control, which is expected to be no better, so it counts only if it is alone.
func (r *Result) Tested() []Comparison {
	tested := slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return c.Condition == record.Placebo })
	if len(tested) == 0 {
		return r.Comparisons
	}
	return tested
}
