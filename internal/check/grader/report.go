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

// The code under test shares stdout with the grader, and may print before or
// after it. So no object is taken for the one true report. The worst of them
// counts, and none can better a failing exit code: that code gains nothing by printing.

// A report is something on stdout that gives a verdict or a score.
type report struct {
	record.CheckResult
	raw     string
	verdict gjson.Result // "pass" or "passed"
	// maybeData is set if it cannot be read and may well be data, as {"name": "Ann", "score": 87} is.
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
	// A failure is worse than what cannot be read, or printing nonsense would undo one.
	rank := func(r report) float64 {
		if r.Score == nil {
			return 1
		} else if r.Passed {
			return 1 + *r.Score
		}
		return *r.Score
	}
	slices.Reverse(reports) // of equals the last is the likeliest to sum up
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
			// These run a recipe, which may be anything. Its calls are in the list if it could be read.
			runs = runs || !call.Is("make|just|rake|tox|nox|npm|pnpm|yarn")
		case !call.Is("cd|test|[|set|export|true") && !(call.Is("grep") && call.Has("-q", "ef")):
			return false
		}
	}
	return runs && !reportRegexps().reportKey.MatchString(g.ownText())
}

// ofFailure returns the reports that count beside a failing exit code: those
// of a grader that ends by saying that it did not pass, and did not crash.
// A grader whose text never speaks of passing cannot be the one that said so.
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

// findReports returns the reports in what a grader with the text own has printed.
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
			// In the middle of the output it may be data, unless the grader's own text has the key.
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
	} else if marks, err = fraction(score, full); verdict.Type == gjson.False && marks < 0 {
		return 0, false, nil
	} else if err != nil {
		return 0, false, err
	}
	switch {
	case !verdict.Exists():
		return marks, marks == 1, nil
	case !verdict.Bool() && marks == 1:
		return 0, false, nil
	}
	return marks, verdict.Bool() && marks > 0, nil
}

// fraction returns a score as a part of the full one. Clamping was rejected: it
// gives full marks for 40 of 100.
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
