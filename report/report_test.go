package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
	"github.com/bench/bench/replay"
)

// recording has runs in which the guidance saves half the tokens, and no cost.
func recording(tasks, repeats int) *replay.Recording {
	rec := &replay.Recording{Dir: "some runs", Experiment: &record.Experiment{
		Suite: record.Suite{Name: "sums"}, Agents: []record.Agent{{Name: "cmd"}},
		Conditions: []record.Condition{{Name: record.Plain}, {Name: record.Guided}},
	}}
	for i := range tasks {
		rec.Experiment.Tasks = append(rec.Experiment.Tasks, record.Task{Name: fmt.Sprint("t", i)})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range tasks * repeats * 2 {
		run := &record.Run{
			Condition: rec.Experiment.Conditions[i%2].Name, Task: fmt.Sprint("t", i/2%tasks), Agent: "cmd", Repeat: i/2/tasks + 1,
			Stop: record.Stop{Status: record.Completed}, Passed: new(i%3 > 0), Checks: []record.CheckResult{evidence.Result("right", i%3 > 0, "said 4")},
			Metrics: record.Metrics{record.Tokens: float64((1000 + random.IntN(200)) * (2 - i%2)), record.Score: float64(min(i%3, 1))},
		}
		run.ID = fmt.Sprintf("%s.%s-r%d", run.Task, run.Condition, run.Repeat)
		rec.Runs = append(rec.Runs, run)
	}
	return rec
}

func written(t *testing.T, format string, reports ...*Report) string {
	t.Helper()
	var b strings.Builder
	if err := WriteAll(&b, reports, format, Options{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantAll(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no match for %q in:\n%.6000s", pattern, text)
		}
	}
}

func TestEveryFormatSaysSimulated(t *testing.T) {
	said := map[string]string{"json": `"simulated": true`, "csv": `,simulated$`}
	rec := recording(2, 3)
	genuine := New(rec, nil)
	rec = recording(2, 3)
	rec.Runs[0].Findings = []record.Finding{{Kind: record.Simulated, Evidence: "scripted"}}
	for _, format := range Formats() {
		pattern, ok := said[format]
		if !ok {
			pattern = `sums \(simulated\)`
		}
		wantAll(t, written(t, format, New(rec, nil)), pattern)
		if regexp.MustCompile("(?m)" + pattern).MatchString(written(t, format, genuine)) {
			t.Errorf("%s calls real runs simulated", format)
		}
	}
}

func TestProblemsAndGatesReachEveryReader(t *testing.T) {
	rec := recording(2, 6)
	rec.Problems = []replay.Problem{{Kind: replay.Stale, Detail: "outdated"}, {Kind: replay.Moved, Detail: "recounted"}}
	rec.Experiment.Notes = []string{"removed"}
	gate, err := replay.ParseGate("guided.score>=0.99")
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"table", "markdown", "json", "html", "junit"} {
		wantAll(t, written(t, format, New(rec, []replay.Gate{gate})), "outdated", "recounted", "removed", `guided.score(>|&gt;)=0.99`)
	}
}

func TestSeveralRecordingsMakeOneDocument(t *testing.T) {
	other := recording(1, 2)
	other.Dir = "other"
	reports := []*Report{New(recording(2, 3), nil), New(other, nil)}

	var all struct {
		Schema            int
		Runs, Comparisons []struct{ Recording string }
	}
	if err := json.Unmarshal([]byte(written(t, "json", reports...)), &all); err != nil || all.Schema != 1 || len(all.Runs) != 16 || all.Comparisons[1].Recording != "other" {
		t.Errorf("JSON: %+v, %v", all, err)
	}
	rows, err := csv.NewReader(strings.NewReader(written(t, "csv", reports...))).ReadAll()
	if err != nil || len(rows) != 17 || rows[16][len(rows[0])-1] != "other" {
		t.Errorf("CSV: %q, %v", rows, err)
	}
	var suites junitSuites
	if err := xml.Unmarshal([]byte(written(t, "junit", reports...)), &suites); err != nil || len(suites.Suites) != 4 {
		t.Errorf("JUnit: %+v, %v", suites, err)
	}
	page := written(t, "html", reports...)
	ids := regexp.MustCompile(` id="[^"]*"`).FindAllString(page, -1)
	if slices.Sort(ids); len(slices.Compact(slices.Clone(ids))) != len(ids) || strings.Count(page, "<html") != 1 || strings.Count(page, "<article>") != 2 {
		t.Errorf("HTML has the addresses %q", ids)
	}
}

func TestUnknownIsNotZero(t *testing.T) {
	rec := recording(1, 2)
	delete(rec.Runs[0].Metrics, record.Tokens)
	for _, run := range rec.Runs {
		run.Passed, run.Checks = nil, nil
		delete(run.Metrics, record.Score)
	}
	r := New(rec, nil)
	wantAll(t, written(t, "table", r), `^t0.plain-r1 +\? +not graded$`, `^runs +4 +at least \d+ +\?$`, "No task has a score", "Not recorded: .*cost")
	wantAll(t, written(t, "csv", r), `^t0.plain-r1,plain,t0,cmd,,1,completed,+$`)
	wantAll(t, written(t, "json", r), `"passed":null,"skill_used":null,"metrics":\{"score":null,"tokens":null`)
}

func TestJudgeAndFailedAttemptsAreBilledApart(t *testing.T) {
	rec := recording(1, 1)
	for _, run := range rec.Runs {
		run.Metrics[record.Tokens] = 100
		run.Judgement = &record.Judgement{Usage: &record.Usage{Input: 7}, CostUSD: new(0.25)}
	}
	failed := &record.Run{ID: "lost", Task: "t0", Agent: "cmd", Condition: record.Plain, Stop: record.Stop{Status: record.InfraError}, Metrics: record.Metrics{record.Tokens: 30}}
	rec.Runs, rec.Attempts = append(rec.Runs, failed), []*record.Run{failed}
	wantAll(t, written(t, "table", New(rec, nil)), `^runs +2 +200 +\?$`, `^failed attempts +1 +30 +\?$`, `^judge +2 +14 +\$0.500$`, `^lost \(infra_error\)`, "1 run left out")
}

func TestJUnitFailsNoBaseline(t *testing.T) {
	var got junitSuites
	if err := xml.Unmarshal([]byte(written(t, "junit", New(recording(1, 6), nil))), &got); err != nil {
		t.Fatal(err)
	}
	if verdicts, runs := got.Suites[0].junitCounts, got.Suites[1].junitCounts; verdicts != (junitCounts{Tests: 3}) || runs != (junitCounts{Tests: 12, Failures: 2, Skipped: 2}) {
		t.Errorf("verdicts %+v, runs %+v", verdicts, runs)
	}
}

func TestOrderOfRunsChangesNoPage(t *testing.T) {
	reversed := recording(3, 4)
	slices.Reverse(reversed.Runs)
	straight := recording(3, 4)
	for _, format := range []string{"table", "markdown", "html"} {
		if written(t, format, New(straight, nil)) != written(t, format, New(reversed, nil)) {
			t.Errorf("%s depends on the order of the runs", format)
		}
	}
}

func TestNoRuns(t *testing.T) {
	r := New(recording(0, 0), nil)
	for _, format := range Formats() {
		if text := written(t, format, r); format != "csv" {
			wantAll(t, text, "(?i)no comparison")
		}
	}
}

func TestChartsAreXML(t *testing.T) {
	rec := recording(2, 3)
	rec.Experiment.Conditions[1].Name = "<b>&\x01\xff"
	for _, run := range rec.Runs {
		if run.Condition == record.Guided {
			run.Condition = rec.Experiment.Conditions[1].Name
		}
	}
	charts := regexp.MustCompile(`(?s)<svg.*?</svg>`).FindAllString(written(t, "html", New(rec, nil)), -1)
	if len(charts) != 3 {
		t.Fatalf("%d charts, want the effects, score and tokens", len(charts))
	}
	for _, svg := range charts {
		if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "NaN") || strings.Contains(svg, ":#") {
			t.Errorf("%v in %s", err, svg)
		}
	}
}

func TestLargeReportsSayWhatTheyShortened(t *testing.T) {
	r := New(recording(100, 15), nil)
	wantAll(t, written(t, "table", r), "Shortened to 60 of 100 rows", "60 of 3000 runs")
	wantAll(t, written(t, "html", r), "2500 of 3000 runs")
}

func TestShortenKeepsCommandsAndErrors(t *testing.T) {
	for _, room := range []int{500, 2500, 20_000} {
		var v runView
		for range 30 {
			v.Steps = append(v.Steps, lineView{Label: "bash", Text: "cat x", Output: strings.Repeat("\"é\"\n", 1000)})
		}
		v.Steps[0].Marks = []string{"error (exit 1)"}
		cut := v.shorten(room)
		data, err := json.Marshal(v)
		if !cut || err != nil || len(data) > room || v.Steps[0].Text != "cat x" || len(v.Steps[0].Output) < leastText || (len(v.Steps) < 30) != (v.Note != "") {
			t.Errorf("in %d bytes, %d: %s", room, len(data), data)
		}
	}
}

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"results/a": "results/a", "a b; c": "'a b; c'", "/home/someone/my runs": "~/'my runs'", "~/x": "'~/x'",
		"--runs=3": "--runs=3", "--task=a b": "--task='a b'", "--skill=/home/someone/x": "--skill ~/x",
	} {
		if got := quoteArgument(text); got != want {
			t.Errorf("quoteArgument(%q) = %q, want %q", text, got, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormatReportsAFailedWrite(t *testing.T) {
	for _, format := range Formats() {
		if err := New(recording(1, 1), nil).Write(fullDisk{}, format, Options{}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s returned %v", format, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, size := range [][2]int{{1, 3}, {100, 50}, {1000, 50}} {
		r := New(recording(size[0], size[1]), nil)
		for _, format := range Formats() {
			b.Run(fmt.Sprintf("%s/%d", format, len(r.Recording.Runs)), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := r.Write(io.Discard, format, Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
