package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

func message(text string) *junitMessage { return &junitMessage{render.Line(text)} }

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

// writeJUnit writes two suites for each recording: its verdicts and gates, and its runs.
func writeJUnit(w io.Writer, reports []*Report, _ Options) error {
	all := junitSuites{Name: "bench"}
	add := func(name string, cases []junitCase) {
		suite := &junitSuite{Name: render.Line(name), Cases: cases}
		for i, c := range cases {
			cases[i].Name, cases[i].Class, cases[i].Output = render.Line(c.Name), suite.Name, render.Clean(c.Output)
			suite.count(c)
			all.count(c)
		}
		all.Suites = append(all.Suites, suite)
	}
	for _, r := range reports {
		name := prose.Join(" ", caption.Marked(r.Result, r.Name()), r.among(reports).Recording)
		add(name, r.verdictCases())
		add(name+" runs", r.runCases())
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	enc := xml.NewEncoder(w)
	enc.Indent("", "  ")
	if err := enc.Encode(all); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}

// verdictCases has a JUnit test case for each verdict. A good verdict passes and a bad one
// fails. One that is neither, such as inconclusive, is skipped.
func (r *Report) verdictCases() []junitCase {
	var cases []junitCase
	for _, claim := range r.Claims {
		c := junitCase{Name: prose.Join(": ", "verdict", claim.Subject), Output: itemsText(append([]render.Item{claim.item()}, claim.grounds...))}
		switch {
		case claim.Tone == Tone(render.Good):
		case claim.Tone == Tone(render.Bad) && !claim.Control:
			c.Failure = message(claim.Sentence)
		default:
			c.Skipped = message(claim.Sentence)
		}
		cases = append(cases, c)
	}
	for _, g := range r.Gates {
		c := junitCase{Name: "gate: " + g.Rule, Output: g.Text}
		if !g.Held {
			c.Failure = message(g.Text)
		}
		cases = append(cases, c)
	}
	audit := junitCase{Name: "audit", Output: itemsText(r.audit().Items)}
	if r.Result.Invalid() {
		audit.Failure = message("the experiment is invalid")
	}
	recording := junitCase{Name: "recording", Output: itemsText(append(r.problems(mustLead), r.notes().Items...))}
	if failing := r.problems(replay.Problem.Fails); len(failing) > 0 {
		recording.Failure = message(failing[0].Text)
	}
	return append(cases, audit, recording)
}

// runCases has a JUnit test case for each run, which fails if a check was not met. Runs of the
// baseline or a placebo never fail, since they are expected to do worse.
func (r *Report) runCases() []junitCase {
	order := r.conditionOrder()
	var cases []junitCase
	for _, run := range r.Recording.Runs {
		var checks []render.Item
		var missed []string
		for _, result := range run.Checks {
			checks = append(checks, checkItem(result))
			if !result.Passed {
				missed = append(missed, result.Name)
			}
		}
		c := junitCase{Name: run.ID, Output: itemsText(checks)}
		if seconds, ok := run.Metrics[record.Seconds]; ok {
			c.Time = fmt.Sprintf("%.3f", seconds)
		}
		failure := prose.Join(": ", "checks not met", strings.Join(missed, ", "))
		switch {
		case !run.Counts():
			c.Error = message(ending(run))
		case run.Passed == nil:
			c.Skipped = message(notGraded)
		case *run.Passed:
		case len(order) > 1 && order[run.Condition] == 0:
			c.Skipped = message("baseline, " + failure)
		case run.Condition == record.Placebo:
			c.Skipped = message("placebo, " + failure)
		default:
			c.Failure = message(failure)
		}
		cases = append(cases, c)
	}
	return cases
}

// ending says how a run ended.
func ending(run *record.Run) string {
	return prose.Join(": ", string(run.Status), string(run.Cause), run.Detail)
}

func itemsText(items []render.Item) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, prose.Join("\n", prose.Join(": ", item.Label, item.Text), item.Quote, item.Advice, item.Command))
	}
	return strings.Join(lines, "\n")
}
