package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// The files that skillpack keeps beside its transcripts.
const (
	metaFile    = "meta.txt"
	wallExt     = ".wall"
	promptExt   = ".prompt"
	guidanceExt = ".agents.md"
)

// metadata holds the "key: value" lines of meta.txt.
type metadata map[string]string

// readBeside returns the text of a file in dir; "" if there is none.
func readBeside(dir, name string) (string, error) {
	file, err := openWithin(dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
	}
	defer file.Close()
	return textfile.ReadAll(file, filepath.Join(dir, name))
}

func (f *foreignFolder) read(name string) (string, error) {
	if !f.hasSideFiles {
		return "", nil
	}
	return readBeside(f.dir, name)
}

// describe fills in the header, from the options and the files beside the transcripts.
func (f *foreignFolder) describe(r *Recording, o Options) (metadata, error) {
	text, err := f.read(metaFile)
	if err != nil {
		return nil, err
	}
	meta := metadata{}
	for line := range strings.Lines(text) {
		if key, value, ok := strings.Cut(line, ":"); ok {
			meta[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	e := r.Experiment
	e.Created, _ = time.Parse(time.RFC3339, meta["created"]) // without it, the time is not known
	if repo, commit, _ := strings.Cut(meta["target repo"], " @ "); repo != "" {
		e.Target = &record.Target{Repo: repo, Commit: commit}
	}
	if err := r.addTask(o.Suite, meta["suite"]); err != nil {
		return nil, err
	}
	return meta, f.addGuidance(e, skillName(o.Skill))
}

// skillName returns the name that --skill means. As with bench run, the user may give the skill's path.
func skillName(given string) string {
	if !strings.ContainsAny(given, `/\`) {
		return given
	}
	dir := filepath.Clean(given)
	if strings.EqualFold(filepath.Base(dir), skill.FileName) {
		dir = filepath.Dir(dir)
	}
	return cmp.Or(skill.NameAt(dir), filepath.Base(dir))
}

// addTask makes the one task of a foreign recording. Each of its runs answered
// all of the suite's prompts, so it has all the checks that a transcript decides.
func (r *Recording) addTask(suite *suites.Suite, named string) (err error) {
	e := r.Experiment
	if suite == nil && slices.Contains(suites.Builtin(), named) {
		if suite, err = suites.Load(named); err != nil {
			return err
		}
	}
	e.Suite.Name = named
	task := record.Task{Name: "all"}
	if suite != nil {
		e.Suite.Name = suite.Name
		task.Checks = r.transcriptChecks(suite)
	} else if named != "" {
		r.problemf(Note, "", "The runs are not graded: %s names the suite %q, which is not built in. Give its file with --suite.", metaFile, named)
	}
	e.Tasks = []record.Task{task}
	return nil
}

func (r *Recording) transcriptChecks(suite *suites.Suite) []record.Check {
	var checks []record.Check
	skipped := 0
	for _, task := range suite.Tasks {
		for _, c := range task.Checks {
			if len(suite.Tasks) > 1 {
				c.Name = task.Name + ": " + c.Name
			}
			if check.BasisOf(c) == check.ByTranscript {
				checks = append(checks, c)
			} else {
				skipped++
			}
		}
	}
	if skipped > 0 {
		r.problemf(Note, "", "%d of the %d checks of the suite %s need the workspace or a judge, and are not part of the score.",
			skipped, skipped+len(checks), suite.Name)
	}
	return checks
}

// addGuidance records the guidance of each condition, from the files beside its first
// run.
func (f *foreignFolder) addGuidance(e *record.Experiment, skill string) error {
	for i := range e.Conditions {
		c := &e.Conditions[i]
		stem := f.transcripts[slices.IndexFunc(f.transcripts, func(t *foreignTranscript) bool { return t.condition == c.Name })].stem()
		prompt, err1 := f.read(stem + promptExt)
		rules, err2 := f.read(stem + guidanceExt)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		inPrompt := strings.TrimSpace(rules) != "" && strings.Contains(prompt, strings.TrimSpace(rules))
		if rules != "" {
			c.Guidance = []record.Guidance{{Kind: record.Rules, Name: "AGENTS.md", Text: rules, InPrompt: inPrompt}}
		}
		if skill != "" && hasSkillUnderTest(e, i) {
			c.Guidance = append(c.Guidance, record.Guidance{Kind: record.Skill, Name: skill, InPrompt: rules != ""})
		}
		if !inPrompt {
			e.Tasks[0].Prompt = cmp.Or(e.Tasks[0].Prompt, prompt)
		}
	}
	return nil
}

// hasSkillUnderTest guesses from its name and place whether a condition had the skill.
// The baseline normally did not. It did if it is named like "old_skill", or if it is
// the only condition and is not named like "plain".
func hasSkillUnderTest(e *record.Experiment, condition int) bool {
	switch rank := rankAsBaseline(e.Conditions[condition].Name, e.ConditionNames()); {
	case rank == byNoGuidance || e.Conditions[condition].Name == record.Placebo:
		return false
	case rank == byOldVersion || len(e.Conditions) == 1:
		return true
	}
	return condition > 0
}

func addWallTime(run *record.Run, t *foreignTranscript) error {
	text, err := readBeside(t.dir, t.stem()+wallExt)
	text = strings.TrimSpace(text)
	if err != nil || text == "" {
		return err
	}
	// A shell's timer writes a decimal comma in some locales, and never groups digits.
	seconds, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !(seconds >= 0) || math.IsInf(seconds, 0) {
		return fmt.Errorf("%s: %.40q is not a number of seconds", filepath.Join(t.dir, t.stem()+wallExt), text)
	}
	run.Metrics[record.Seconds] = seconds
	return nil
}

// checkFiles names the runs that a folder has lost, and the files that were passed over.
func (f *foreignFolder) checkFiles(r *Recording, meta metadata) {
	if f.others == nil {
		return
	}
	known := map[string]bool{}
	for _, run := range r.Runs {
		known[run.ID] = true
	}
	var ignored []string
	for _, name := range f.others {
		stem := strings.TrimSuffix(strings.TrimSuffix(name, wallExt), promptExt)
		if _, _, isRun := splitRunName(stem); isRun && stem != name && !known[stem] {
			known[stem] = true
			r.problemf(Damaged, stem, "its transcript is missing, though %s is there.", name)
		} else if isJSON(name) {
			ignored = append(ignored, name)
		}
	}
	if len(ignored) > 0 {
		r.problemf(Note, "", "Not read, since they are not named like plain-r1.jsonl: %s.", shortList(ignored, ", "))
	}
	if each, err := strconv.Atoi(meta["runs"]); err == nil && len(known) < each*max(2, len(r.Experiment.Conditions)) {
		r.problemf(Partial, "", "The folder has %d runs, and %s says %d for each condition.", len(r.Runs), metaFile, each)
	}
}
