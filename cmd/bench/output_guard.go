package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/replay"
	"github.com/bench/bench/suites"
)

// recordedNames are what a results folder, or the folder of an improvement, has
// at its top. A report may lie beside them.
var recordedNames = []string{
	resultdir.ExperimentFile, resultdir.RunsDir, resultdir.AttemptsDir, ".gitattributes", "workspaces",
	resultdir.RevisionsDir, "improved", "search.json", "skill.diff",
}

// checkOutsideRecordings refuses an output that is, or would become, a part of
// any recording, whether or not the command reads that one.
func checkOutsideRecordings(out string) error {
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

// checkNotRead refuses to replace a file that was named as an input, or that
// belongs to a recording that was found there.
func checkNotRead(file string, paths []string, recs []*replay.Recording) error {
	if err := checkOutsideRecordings(file); err != nil || !isRegular(file) {
		return err
	}
	if slices.ContainsFunc(paths, func(path string) bool { return sameFile(path, file) }) {
		return fmt.Errorf("%s is an input of this command; choose another --out", file)
	}
	for _, r := range recs {
		if r.Experiment.Format == 0 && belongsTo(disk.Real(file), r.Dir) && !isReport(file) {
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

// checkNotSource refuses to replace a file of the suite, guidance or target that
// the recordings were made from. An earlier report among them may be replaced.
func checkNotSource(ctx context.Context, file string, suite *suites.Suite, recs []*replay.Recording) error {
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
	for _, what := range []string{"suite", "guidance", "target"} {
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
		for _, name := range skill.CasePaths(strings.Join(commands, "\n")) {
			paths = append(paths, filepath.Join(task.Case, name))
		}
		for _, input := range task.Files {
			paths = append(paths, input.From)
		}
	}
	return paths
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
