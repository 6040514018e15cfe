package replay

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/record"
)

const sampleTranscript = `{"bench":1,"type":"round","usage":{"input_tokens":900,"output_tokens":100}}
{"type":"tool","command":"fd --help","output":"Usage: fd é","exit_code":0}
{"type":"end","answer":"done"}
`

func TestTranscriptsAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(sampleTranscript, "\n", "\r\n"))
	must(t, err)
	dir := filepath.Join(t.TempDir(), "mes résultats")
	must(t, os.Mkdir(dir, 0o777))
	for i, text := range []string{
		sampleTranscript, "\uFEFF" + sampleTranscript, utf16, strings.TrimSpace(sampleTranscript), strings.ReplaceAll("\n"+sampleTranscript, "\n", "\n\n"),
	} {
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("Without Skill-r%d.JSON", i+1)), []byte(text), 0o666))
	}
	must(t, os.WriteFile(filepath.Join(dir, "._Without Skill-r1.JSON"), []byte("a Mac's own file"), 0o666))
	r := loadOne(t, dir, Options{})
	if len(r.Runs) != 5 || r.Runs[0].Metrics[record.Tokens] != 1000 {
		t.Fatalf("runs: %+v", r.Runs)
	}
	for _, run := range r.Runs {
		if !reflect.DeepEqual(run.Metrics, r.Runs[0].Metrics) || len(run.Findings) > 0 || !run.Counts() {
			t.Errorf("%+v", run)
		}
	}
}

func TestLinksDoNotLeadOutOfAForeignFolder(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private")
	must(t, os.WriteFile(outside, []byte(sampleTranscript), 0o666))
	for _, name := range []string{"plain-r2.json", "plain-r1.prompt", "plain-r1.wall", metaFile} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "plain-r1.json"), []byte(sampleTranscript), 0o666))
		must(t, os.Symlink(outside, filepath.Join(dir, name)))
		if _, err := Load([]string{dir}, Options{}); err == nil || !strings.Contains(err.Error(), name+": path escapes") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestChooseBaseline(t *testing.T) {
	for names, want := range map[string]string{
		"guided plain": "plain", "with_skill without_skill": "without_skill", "new_skill old_skill": "old_skill",
		"Skill No-Skill": "No-Skill", "b-x a-y": "a-y", "a-guided b-plain": "b-plain", "old_skill with_skill without_skill": "without_skill",
		"plain-2 plain": "plain", "after before": "before", "with_skill": "with_skill",
		"shell_primed shell_unprimed": "shell_unprimed", "baseline+skill baseline": "baseline", "docs no_docs": "no_docs", "withSkill noSkill": "noSkill",
		"version-control default": "", "plain-english current": "", "skill skill-no-examples": "", "before-commit default": "", "a-skill default": "",
		"alpha beta": "", "baseline control": "", "explained complained": "",
	} {
		e := &record.Experiment{}
		for name := range strings.FieldsSeq(names) {
			e.Conditions = append(e.Conditions, record.Condition{Name: name})
		}
		if err := chooseBaseline(e, "", "dir"); (err != nil) != (want == "") || err == nil && e.Conditions[0].Name != want {
			t.Errorf("%s: %v, %v; want %q", names, e.Conditions, err, want)
		}
	}
}

// heapWatch is a transcript of many big steps that notes the most memory in use.
type heapWatch struct {
	steps int
	line  strings.Reader
	most  uint64
}

func (w *heapWatch) Read(p []byte) (int, error) {
	if w.line.Len() == 0 {
		if w.steps--; w.steps < 0 {
			return 0, io.EOF
		}
		if w.steps%50 == 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			w.most = max(w.most, stats.HeapAlloc)
		}
		w.line.Reset(fmt.Sprintf(`{"bench":1,"type":"tool","command":"cat skills/s%d/SKILL.md","output":"%s"}`+"\n", w.steps, strings.Repeat("x", 200_000)))
	}
	return w.line.Read(p)
}

func TestMemoryDoesNotGrowWithATranscript(t *testing.T) {
	transcript, run := &heapWatch{steps: 200}, &record.Run{}
	_, err := readrun.Measure(&record.Experiment{}, run, transcript, nil)
	must(t, err)
	if len(run.SkillsOpened) != 200 || transcript.most > 20<<20 {
		t.Errorf("%d steps of 40 MB in all took %d MB", len(run.SkillsOpened), transcript.most>>20)
	}
}

func FuzzForeignFolder(f *testing.F) {
	f.Add(sampleTranscript, "suite: none\nruns: 3\ncreated: 2027-01-01T00:00:00Z", "1,5")
	f.Fuzz(func(t *testing.T, transcript, meta, wall string) {
		dir := t.TempDir()
		for name, text := range map[string]string{"plain-r1.json": transcript, "guided-r1.json": sampleTranscript, metaFile: meta, "plain-r1.wall": wall} {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
		recordings, err := Load([]string{dir}, Options{Skill: "x"})
		if err != nil {
			return
		}
		for metric, v := range recordings[0].Runs[0].Metrics {
			if v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
				t.Errorf("%s is %v", metric, v)
			}
		}
	})
}

func BenchmarkMeasure(b *testing.B) {
	transcript := strings.Repeat(`{"bench":1,"type":"tool","command":"cd src && fd -e rs | head","output":"`+strings.Repeat(`src/main.rs\n`, 200)+"\"}\n", 20)
	b.SetBytes(int64(len(transcript)))
	for b.Loop() {
		_, err := readrun.Measure(&record.Experiment{}, &record.Run{}, strings.NewReader(transcript), nil)
		must(b, err)
	}
}
