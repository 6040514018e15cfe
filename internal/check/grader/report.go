package grader

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/record"
)

// The code under test shares stdout with the grader, and may print JSON before or
// after the grader's report. There is no telling which object is whose, so the worst
// one counts, and none can turn a failing exit code into a pass. The code under test
// therefore gains nothing by printing a report of its own.

// A report is something on stdout that gives a verdict or a score.
type report struct {
	record.CheckResult
	raw     string
	verdict gjson.Result // "pass" or "passed"
	// maybeData is set for an unreadable report that may be ordinary data, such as
	// {"name": "Ann", "score": 87}. It is dropped if there is a readable one.
	maybeData bool
}

type reportPatterns struct{ malformed, cutOff, foreign, uncaught, reports, reportKey *regexp.Regexp }

var reportRegexps = sync.OnceValue(func() reportPatterns {
	const key = `\\?['"]?(?i:pass|passed|score)\\?['"]?\s*(?::|=>)`
	return reportPatterns{
		// A Python or JavaScript value, or JSON that a shell script pasted together.
		malformed: regexp.MustCompile(`(?ms)^(?:[\w ]+: ?)?[ \t]*\[?(\{(?:\s*|.*?[,{]\s*)` + key + `[^\n]*)|([{,]\s*['"]?pass['"]?\s*:\s*(?i:true|false)[^\n]*)`),
		cutOff:    regexp.MustCompile(`(?m)^\{\s*(?:"[^}]*)?\z`),
		// Another tool's way to report less than full marks.
		foreign:   regexp.MustCompile(`(?i)"(pass|passed|success|ok|correct|valid)":\s*false|"(verdict|status|result)":\s*"fail|"(score|reward|pass_rate|grade)":\s*0`),
		reportKey: regexp.MustCompile(key),
		reports:   regexp.MustCompile(`pass(?:ed)?\\?["']?\s*[:=,}]|\$\{?SKILL\b`),
		uncaught:  regexp.MustCompile(`(?:^|\n)(?:[\w.]*(?:Error|Exception)\b|Node\.js v)[^\n]*\z`),
	}
})

// reported returns what the grader's output says, or nil if that is left to its exit code.
func (g grading) reported() *record.CheckResult {
	if g.onlyRunsTests() {
		return nil
	}
	reports := findReports(g.stdout, g.ownText())
	if g.code != 0 {
		reports = g.ofFailure(reports)
	}
	if slices.ContainsFunc(reports, func(r report) bool { return r.Score != nil }) {
		reports = slices.DeleteFunc(reports, func(r report) bool { return r.maybeData })
	}
	if len(reports) == 0 {
		return nil
	}
	// A failing report ranks below an unreadable one. Otherwise the code under test
	// could escape a failure by printing a malformed report.
	rank := func(r report) float64 {
		if r.Score == nil {
			return 1
		} else if r.Passed {
			return 1 + *r.Score
		}
		return *r.Score
	}
	slices.Reverse(reports) // among equal reports, take the last, which is likeliest to be the summary
	worst := slices.MinFunc(reports, func(a, b report) int { return cmp.Compare(rank(a), rank(b)) })
	return &worst.CheckResult
}

// onlyRunsTests reports whether the grader is a test runner and nothing more. A
// runner prints no report, so any JSON in its output comes from the code under test.
func (g grading) onlyRunsTests() bool {
	runs := false
	for _, call := range g.calls() {
		switch {
		case isTestRunner(call):
			// make, npm and the like run a recipe, which may print a report. So they count only
			// through the calls of that recipe, which are in this list if it could be read.
			runs = runs || !call.Is("make|just|rake|tox|nox|npm|pnpm|yarn")
		case call.Is("cd|test|[|set|export|true"), call.Is("grep") && call.Has("-q", "ef"): // these print nothing
		default:
			return false
		}
	}
	return runs && !reportRegexps().reportKey.MatchString(g.ownText())
}

// ofFailure returns the reports that count although the exit code is a failure. They count
// only if the grader did not crash and its output ends with "pass": false, which is how a
// grader gives partial marks. If the grader's text never mentions passing, that line came
// from the code under test.
func (g grading) ofFailure(reports []report) []report {
	if len(reports) == 0 || reportRegexps().uncaught.MatchString(g.stderr) {
		return nil
	}
	if g.task.Bin == "" && !reportRegexps().reports.MatchString(g.ownText()) {
		return nil
	}
	last := reports[len(reports)-1]
	declared := last.verdict.Type == gjson.False && last.Score != nil || last.verdict.Raw == "null"
	if !declared || !strings.HasSuffix(strings.TrimSpace(g.stdout), last.raw) {
		return nil
	}
	return reports
}

// findReports returns the reports in a grader's output. Own is the grader's text.
func findReports(stdout, own string) []report {
	var reports []report
	var prose strings.Builder // stdout less its JSON
	rest, last, foreign := stdout, "", ""
	_, _ = model.FindJSON(stdout, func(raw json.RawMessage) error {
		var before string
		last = string(raw)
		before, rest, _ = strings.Cut(rest, last)
		prose.WriteString(before + "0")
		if r, ok := readReport(last); ok {
			reports = append(reports, r)
		} else if m := reportRegexps().foreign.FindStringSubmatch(last); m != nil {
			// An object such as {"success": false} counts if it ends the output, or if the grader's
			// own text has its key. Otherwise it may be data that the code under test printed.
			if strings.TrimSpace(rest) == "" || hasWord(own, m[1]+m[2]+m[3]) {
				foreign = last
			}
		}
		return nil
	})
	prose.WriteString(rest)

	re := reportRegexps()
	if m := re.malformed.FindStringSubmatch(prose.String()); m != nil {
		r := report{CheckResult: evidence.Undecided("the grader's report is not JSON: %s", stdout), maybeData: m[1] != "" && startsLikeData(m[1])}
		return append([]report{r}, reports...)
	}
	if re.cutOff.MatchString(prose.String()) {
		return append([]report{{CheckResult: evidence.Undecided("the grader's report is cut off: %s", stdout)}}, reports...)
	}
	if len(reports) == 0 && foreign != "" {
		return []report{{CheckResult: evidence.Undecided(`the grader's report has no "pass" or "score" at its top: %s`, foreign)}}
	}
	return reports
}

// startsLikeData reports whether an object starts with a key that no report starts with.
func startsLikeData(object string) bool {
	first := strings.ToLower(strings.TrimLeft(object, "{\\'\" \t\r\n"))
	return !slices.ContainsFunc([]string{"pass", "score", "evidence", "details", "checks", "max", "total"}, func(key string) bool {
		return strings.HasPrefix(first, key)
	})
}

// readReport reads a JSON value, if it is an object with a verdict or a score.
func readReport(raw string) (r report, ok bool) {
	fields := map[string]gjson.Result{}
	for key, value := range gjson.Parse(raw).Map() {
		fields[strings.ToLower(key)] = value
	}
	first := func(keys ...string) gjson.Result {
		for _, key := range keys {
			if fields[key].Exists() {
				return fields[key]
			}
		}
		return gjson.Result{}
	}
	r = report{raw: raw, verdict: first("pass", "passed")}
	score, full := fields["score"], first("max_score", "maxscore")
	if !fields["pass"].Exists() && r.verdict.Type == gjson.Number { // a count of tests
		if !score.Exists() && fields["total"].Exists() {
			score, full = r.verdict, fields["total"]
		}
		if score.Exists() {
			r.verdict = gjson.Result{}
		}
	}
	if !r.verdict.Exists() && !score.Exists() {
		return r, false
	}
	marks, passed, err := reconcile(r.verdict, score, full)
	if err != nil {
		r.CheckResult, r.maybeData = evidence.Undecided("the grader's %v: %s", err, raw), !r.verdict.Exists() && startsLikeData(raw)
		return r, true
	}
	r.CheckResult = evidence.Decided(passed, "%s", cmp.Or(evidenceOf(first("evidence", "details")), raw))
	*r.Score = marks
	return r, true
}

// reconcile makes a verdict and a score agree. Where they contradict each other, the worse holds.
func reconcile(verdict, score, full gjson.Result) (marks float64, passed bool, err error) {
	if verdict.Exists() && !verdict.IsBool() {
		return 0, false, errors.New(`"pass" is neither true nor false`)
	}
	if verdict.Exists() && score.Type == gjson.Null {
		marks = 1
	} else {
		marks, err = fraction(score, full)
	}
	switch {
	case verdict.Type == gjson.False && marks < 0:
		return 0, false, nil
	case err != nil:
		return 0, false, err
	case !verdict.Exists():
		return marks, marks == 1, nil
	case !verdict.Bool() && marks == 1:
		return 0, false, nil
	}
	return marks, verdict.Bool() && marks > 0, nil
}

// fraction returns a score as a part of the full one. A score out of range is an error,
// since to clamp it would give full marks for 40 of 100.
func fraction(score, full gjson.Result) (float64, error) {
	const rounding = 1e-9 // ten weights of 0.1 do not add up to 1
	marks, err := strconv.ParseFloat(strings.TrimSpace(score.String()), 64)
	if full.Exists() {
		marks /= full.Float()
	}
	if err != nil || !(marks >= 0 && marks <= 1+rounding) {
		return marks, fmt.Errorf(`"score" is not a number from 0 to %s`, cmp.Or(full.String(), "1"))
	}
	if marks >= 1-rounding {
		return 1, nil
	}
	return marks, nil
}

func evidenceOf(value gjson.Result) string {
	var lines []string
	for _, line := range value.Array() {
		lines = append(lines, line.String())
	}
	return strings.Join(lines, "\n")
}
