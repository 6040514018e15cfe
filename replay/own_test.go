package replay

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// format1 was recorded by the first release, from a scripted agent and judge.
// Every later release must open it, so it is never recorded again.
const format1 = "testdata/format1"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadOne(t testing.TB, path string, o Options) *Recording {
	t.Helper()
	recordings, err := Load([]string{path}, o)
	must(t, err)
	return recordings[0]
}

// copyFormat1 returns the results folder of a copy that may be changed.
func copyFormat1(t testing.TB) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(format1)))
	return filepath.Join(dir, "results")
}

func runOf(r *Recording, id string) *record.Run {
	return r.Runs[slices.IndexFunc(r.Runs, func(run *record.Run) bool { return run.ID == id })]
}

func TestFormat1StillOpens(t *testing.T) {
	for _, o := range []Options{{}, {Stored: true}} {
		r := loadOne(t, filepath.Join(format1, "results"), o)
		if slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Kind != Moved }) || len(r.Runs) != 2 || len(r.Attempts) != 1 {
			t.Fatalf("%d runs, %d attempts, problems %v", len(r.Runs), len(r.Attempts), r.Problems)
		}
		for id, want := range map[string]record.Metrics{
			"hello.plain-r1":  {record.Score: 0.25, record.Tokens: 1500, record.HelpCalls: 1, record.Errors: 1},
			"hello.guided-r1": {record.Score: 1, record.Tokens: 1000, record.HelpCalls: 0, record.Errors: 0},
		} {
			for metric, value := range want {
				if got, ok := runOf(r, id).Metrics[metric]; !ok || got != value {
					t.Errorf("%s: %s is %v, want %v", id, metric, got, value)
				}
			}
		}
	}
}

func TestStepsAreMarkedAndChangeNothing(t *testing.T) {
	path := filepath.Join(format1, "results")
	r := loadOne(t, path, Options{})
	var marks []transcript.Marks
	_, err := readrun.Steps(r.Experiment, runOf(r, "hello.plain-r1"), r.Transcript, func(s transcript.Step) { marks = append(marks, s.Marks) })
	must(t, err)
	if !marks[0].Help || !marks[1].Error || !reflect.DeepEqual(r.Runs, loadOne(t, path, Options{}).Runs) {
		t.Errorf("marks %+v, runs %+v", marks, r.Runs)
	}
	file, err := r.File(r.Attempts[0], resultdir.TranscriptFile)
	must(t, err)
	defer file.Close()
	if text, _ := io.ReadAll(file); !strings.Contains(string(text), "out of credit") {
		t.Errorf("the attempt's transcript is %q", text)
	}
}

func TestEveryFileIsGuarded(t *testing.T) {
	harms := map[string]func(path string, data []byte) error{
		"edited":  func(path string, data []byte) error { return os.WriteFile(path, append(data, ' '), 0o666) },
		"cut":     func(path string, data []byte) error { return os.WriteFile(path, data[:len(data)/2], 0o666) },
		"missing": func(path string, _ []byte) error { return os.Remove(path) },
		"linked out": func(path string, data []byte) error {
			outside := filepath.Join(t.TempDir(), "same")
			must(t, os.WriteFile(outside, data, 0o666))
			must(t, os.Remove(path))
			return os.Symlink(outside, path)
		},
	}
	dir := copyFormat1(t)
	names, err := fs.Glob(os.DirFS(dir), "*/*/*")
	must(t, err)
	for _, name := range names {
		path := filepath.Join(dir, name)
		data, err := os.ReadFile(path)
		must(t, err)
		for harm, do := range harms {
			if harm == "cut" && len(data) == 0 {
				continue
			}
			must(t, do(path, data))
			err := Failure([]*Recording{loadOne(t, dir, Options{})}, Damaged)
			if fault.ExitCode(err) != fault.ExitFailed || !strings.Contains(err.Error(), filepath.Base(filepath.Dir(path))+": "+filepath.Base(path)) {
				t.Errorf("%s %s: %v", name, harm, err)
			}
			must(t, os.RemoveAll(path))
			must(t, os.WriteFile(path, data, 0o666))
		}
	}
}

func TestACopiedRunIsDamage(t *testing.T) {
	dir := copyFormat1(t)
	must(t, os.CopyFS(filepath.Join(dir, "runs/hello.guided-r2"), os.DirFS(filepath.Join(dir, "runs/hello.guided-r1"))))
	if r := loadOne(t, dir, Options{}); len(r.Runs) != 2 || len(r.Problems) != 1 || r.Problems[0].Run != "hello.guided-r2" {
		t.Errorf("%d runs, problems %v", len(r.Runs), r.Problems)
	}
}

// saveExperiment writes a plain and guided experiment of two runs each, with what fill saves.
func saveExperiment(t testing.TB, fill func(save func(run *record.Run, transcript string))) string {
	dir := t.TempDir()
	w, err := resultdir.Lock(dir)
	must(t, err)
	fill(func(run *record.Run, transcript string) {
		draft, err := w.NewDraft()
		must(t, err)
		must(t, draft.Add(resultdir.TranscriptFile, func(w io.Writer) error {
			_, err := io.WriteString(w, transcript)
			return err
		}))
		if run.Task, run.Condition = "t", record.Plain; run.Status == record.InfraError {
			must(t, draft.SaveAttempt(run))
		} else {
			must(t, draft.SaveRun(run))
		}
	})
	must(t, w.SaveExperiment(&record.Experiment{
		Format: record.Format, Agents: []record.Agent{{}}, Tasks: []record.Task{{Name: "t"}}, Design: record.Design{Runs: 2},
		Conditions: []record.Condition{{Name: record.Plain}, {Name: record.Guided}},
	}))
	must(t, w.Close())
	return dir
}

func TestFiguresThatMovedAreNoDamage(t *testing.T) {
	r := loadOne(t, saveExperiment(t, func(save func(*record.Run, string)) {
		run := &record.Run{ID: "a"}
		_, err := readrun.Measure(&record.Experiment{}, run, strings.NewReader(sampleTranscript), nil)
		must(t, err)
		run.Metrics[record.HelpCalls] = 7 // as an earlier rule might have counted
		save(run, sampleTranscript)
	}), Options{})
	if p := r.Problems[0]; p.Kind != Moved || p.Fails() || !strings.HasSuffix(p.Detail, "a help_calls 7 -> 1.") || r.Runs[0].Metrics[record.HelpCalls] != 1 {
		t.Errorf("problems %v, metrics %v", r.Problems, r.Runs[0].Metrics)
	}
}

func TestAnInterruptedExperiment(t *testing.T) {
	timeout, quota := record.Stop{Status: record.Limit, Cause: record.CauseTimeout}, record.Stop{Status: record.InfraError}
	r := loadOne(t, saveExperiment(t, func(save func(*record.Run, string)) {
		save(&record.Run{ID: "silent", Stop: quota}, "")
		save(&record.Run{ID: "silent", Stop: timeout, Observed: record.Observed{Stop: &timeout}}, "")
		save(&record.Run{ID: "never", Stop: quota}, "")
		save(&record.Run{ID: "never", Stop: quota, Attempt: 2}, "")
	}), Options{})
	if len(r.Problems) != 1 || !strings.Contains(r.Problems[0].Detail, "1 of its 4 planned runs") {
		t.Errorf("problems %v", r.Problems)
	}
	if silent, never := runOf(r, "silent"), runOf(r, "never"); len(r.Runs) != 2 || silent.Status != record.Limit || len(silent.Metrics) > 0 || never.Attempt != 2 {
		t.Errorf("%d runs: %+v, %+v", len(r.Runs), silent, never)
	}
}

func TestMergeKeepsJudgementsAndAttempts(t *testing.T) {
	dir := copyFormat1(t)
	out := filepath.Join(dir, "..", "below", "merged")
	_, err := Merge([]string{dir, filepath.Join(format1, "results")}, out)
	must(t, err)
	before, after := loadOne(t, dir, Options{}), loadOne(t, out, Options{})
	if !reflect.DeepEqual(after.Runs, before.Runs) || !reflect.DeepEqual(after.Attempts, before.Attempts) ||
		!reflect.DeepEqual(after.Experiment.Saved, before.Experiment.Saved) || after.Experiment.Suite.Source != "../../suite.yaml" {
		t.Errorf("merged: %+v, %+v", after, after.Experiment)
	}
}

func BenchmarkLoadOwn(b *testing.B) {
	for b.Loop() {
		loadOne(b, filepath.Join(format1, "results"), Options{})
	}
}
