// Package overwrite keeps an --out flag from destroying a recording, or a file that
// an experiment was made from. It compares files and not their names, so that a
// link or another letter case does not get past it.
package overwrite

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/suites"
)

// recordedNames are the files and folders that bench writes at the top of a results
// folder, or of an improvement's. Any other name there is free for a report.
var recordedNames = []string{
	resultdir.ExperimentFile, resultdir.RunsDir, resultdir.AttemptsDir, ".gitattributes", resultdir.WorkspacesDir,
	resultdir.RevisionsDir, resultdir.ImprovedDir, resultdir.SearchFile, resultdir.DiffFile,
}

// CheckOutsideRecordings refuses an output that is, or would become, a part of
// any recording, whether or not the command reads that one.
func CheckOutsideRecordings(out string) error {
	if out == "" {
		return nil
	}
	for path := disk.Real(out); path != filepath.Dir(path); path = filepath.Dir(path) {
		dir := filepath.Dir(path)
		recorded := slices.Contains(recordedNames, strings.ToLower(filepath.Base(path)))
		if recorded && (disk.IsResults(dir) || disk.IsResults(filepath.Join(dir, resultdir.FirstTrainingDir))) {
			return fmt.Errorf("%s is part of the recording %s; choose another --out", out, dir)
		}
	}
	return nil
}

// CheckNotRead refuses to replace a file that was named as an input, or that
// belongs to a recording that was found there.
func CheckNotRead(file string, paths []string, recs []*replay.Recording) error {
	if err := CheckOutsideRecordings(file); err != nil || !isRegular(file) {
		return err
	}
	if slices.ContainsFunc(paths, func(path string) bool { return sameFile(path, file) }) {
		return fmt.Errorf("%s is an input of this command; choose another --out", file)
	}
	for _, r := range recs {
		if r.Experiment.Foreign() && belongsTo(disk.Real(file), r.Dir) && !isReport(file) {
			return fmt.Errorf("%s is part of the recording %s; choose another --out", file, r.Dir)
		}
	}
	return nil
}

// belongsTo reports whether a file is in the folder of a foreign recording, or
// is one of those that skillpack keeps beside a single transcript.
func belongsTo(file, recording string) bool {
	if !isRegular(recording) {
		return sameFile(filepath.Dir(file), recording)
	}
	name, stem := filepath.Base(file), strings.TrimSuffix(filepath.Base(recording), filepath.Ext(recording))
	return sameFile(filepath.Dir(file), filepath.Dir(recording)) &&
		slices.Contains([]string{"meta.txt", stem + ".wall", stem + ".prompt", stem + ".agents.md"}, name)
}

// CheckNotSource refuses to replace a file of the suite, guidance, target or agent
// that the recordings were made from. An earlier report among them may be replaced.
func CheckNotSource(ctx context.Context, file string, suite *suites.Suite, recs []*replay.Recording) error {
	if !isRegular(file) || isReport(file) {
		return nil
	}
	sources := map[string][]string{"suite": suiteFiles(suite)}
	for _, r := range recs {
		e := r.Experiment
		if e.Suite.Local {
			path := fromRecording(r, e.Suite.Source)
			own, _ := suites.Load(path) // one that no longer loads is still kept by its path
			sources["suite"] = slices.Concat(sources["suite"], []string{path}, suiteFiles(own))
		}
		sources["agent"] = append(sources["agent"], agentFiles(r)...)
		for _, path := range []string{e.Spec.Questions, e.Spec.Trigger.Prompts, e.Spec.JudgeSkill} {
			if path != "" {
				sources["suite"] = append(sources["suite"], fromRecording(r, path))
			}
		}
		if e.Target != nil && e.Target.Repo != "" {
			sources["target"] = append(sources["target"], fromRecording(r, e.Target.Repo))
		}
		for _, c := range e.Conditions {
			for _, g := range c.Guidance {
				if g.Local {
					sources["guidance"] = append(sources["guidance"], guidanceFiles(ctx, fromRecording(r, g.Source))...)
				}
			}
		}
	}
	for _, what := range []string{"suite", "guidance", "target", "agent"} {
		if slices.ContainsFunc(sources[what], func(source string) bool { return holds(source, file) }) {
			return fmt.Errorf("%s is part of the experiment's %s, and no earlier report; choose another --out", file, what)
		}
	}
	return nil
}

func fromRecording(r *replay.Recording, source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(r.Dir, filepath.FromSlash(source))
}

// suiteFiles returns the host paths of a suite, which may be nil, with its inputs and graders.
func suiteFiles(suite *suites.Suite) []string {
	if suite == nil || !suite.Origin.Local {
		return nil
	}
	paths := []string{suite.Origin.Source}
	for _, task := range suite.Tasks {
		commands := []string{task.Solution}
		for _, check := range task.Checks {
			commands = append(commands, check.Run)
		}
		for _, name := range answers.CasePaths(strings.Join(commands, "\n")) {
			paths = append(paths, filepath.Join(task.Case, name))
		}
		for _, input := range task.Files {
			paths = append(paths, input.From)
		}
	}
	return paths
}

// agentFiles returns the files that the agents' commands name, such as a script.
func agentFiles(r *replay.Recording) []string {
	var words, files []string
	for _, agent := range r.Experiment.Agents {
		for _, call := range shell.Parse(agent.Command).Calls {
			words = slices.Concat(words, call.Args, []string{call.Path, call.Stdin})
		}
		// The parser leaves out wrappers, and does not split --config=FILE.
		words = append(words, strings.FieldsFunc(agent.Command, func(r rune) bool { return strings.ContainsRune(" \t\n=;&|<>()'\"", r) })...)
	}
	for _, word := range words {
		// If the recording has moved, the word is likelier to be relative to the current folder.
		files = append(files, word, filepath.Join(fromRecording(r, r.Experiment.From), word))
	}
	return slices.DeleteFunc(files, func(file string) bool { return !isRegular(file) })
}

func guidanceFiles(ctx context.Context, path string) []string {
	paths := []string{path}
	if !isRegular(path) {
		return paths
	}
	found, _ := skill.Find(ctx, path) // rules that no longer load import nothing
	for _, rules := range found {
		for _, imported := range rules.Imports {
			paths = append(paths, imported.File)
		}
	}
	return paths
}

// FileWithin reports whether file is a regular file at or below path.
func FileWithin(path, file string) bool { return isRegular(file) && holds(path, file) }

// holds reports whether source is the file, or a folder above it.
func holds(source, file string) bool {
	for path := disk.Real(file); path != filepath.Dir(path); path = filepath.Dir(path) {
		if sameFile(source, path) {
			return true
		}
	}
	return false
}

// sameFile sees through symbolic and hard links, and letter case where the disk ignores it.
func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// reportStart matches the start of a report as JSON, CSV, JUnit or HTML, or the
// line under its title as text or Markdown.
const reportStart = `\A(?:\{\s+"schema": \d|(?:\w+,)?id,condition,task,)|<testsuites name="bench"|default-src &#39;none&#39;; img-src data:|` +
	`(?m:^(?:.* · )?[\d,]+ runs? .*· )`

// isReport reports whether a file is a report of bench's, or empty, so that nothing is lost with it.
func isReport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 2<<10))
	return err == nil && (len(head) == 0 || regexp.MustCompile(reportStart).Match(head))
}
