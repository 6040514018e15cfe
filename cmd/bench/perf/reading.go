//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
)

// decodeOnly is the least that any analyser written in Python must do.
const decodeOnly = `import glob, json
for name in glob.glob("corpus/*.json"):
    for line in open(name, encoding="utf-8"):
        json.loads(line)
`

func analyzeCorpus(l *lab) []row {
	l.writeCorpus("corpus", 2000)
	l.write("decode.py", decodeOnly)
	// A version manager's shim would add its own start-up to the baseline.
	l.seconds("sh", "-c", `ln -s "$(python3 -c 'import sys; print(sys.executable)')" python`)
	s := l.race(7, words("bench analyze corpus --format csv"), words(l.path("python")+" decode.py"))
	work := fmt.Sprintf("analyze 2,000 agy transcripts (%.0f MB) to CSV", l.size("corpus/*.json"))
	return []row{
		atMost(work, duration(s[0].seconds), "Python's json.loads alone: "+duration(s[1].seconds), s[0].seconds/s[1].seconds, 0.5, "x"),
		atMost("the same, memory", "", "", s[0].megabytes, 100, " MB"),
	}
}

func (l *lab) size(pattern string) (megabytes float64) {
	for _, path := range must(filepath.Glob(l.path(pattern))) {
		megabytes += float64(must(os.Stat(path)).Size()) / 1e6
	}
	return megabytes
}

// record makes a recording of one task, whose agent prints a transcript of the usual size.
func (l *lab) record(dir string, runs int) {
	l.writeTranscript("usual.jsonl", 1, 20)
	l.writeSuite("")
	l.seconds("bench", "--suite", "suite.yaml", "--agent-cmd", "cat ./usual.jsonl", "--runs", fmt.Sprint(runs/2), "--yes", "--out", dir)
}

func replaySix(l *lab) []row {
	l.record("six", 6)
	l.writeCorpus("foreign", 6)
	s := l.race(51, words("bench replay six"), words("bench replay foreign"), words("bench --version"))
	return []row{
		atMost("replay 6 runs", "", "", s[0].seconds*1000, 15, " ms"),
		atMost("replay 6 runs in skillpack's layout", "", "", s[1].seconds*1000, 15, " ms"),
		{work: "start-up (--version)", measured: s[2].String()},
	}
}

func hugeTranscript(l *lab) []row {
	l.writeTranscript("small.jsonl", 1, 20_000)
	l.writeTranscript("huge.jsonl", 2, 205_000)
	s := l.race(1, words("bench analyze huge.jsonl"), words("bench analyze small.jsonl"))
	return []row{atMost(fmt.Sprintf("analyze one %.0f MB transcript, memory", l.size("huge.jsonl")), s[0].String(),
		fmt.Sprintf("%.0f MB: %s", l.size("small.jsonl"), s[1]), s[0].megabytes/s[1].megabytes, 1.5, "x")}
}

func manyRuns(l *lab) []row {
	l.record("seed", 2)
	l.multiply("seed", "tenth", 10_000)
	l.multiply("seed", "all", 100_000)
	s := l.race(3, words("bench replay all --format csv"), words("bench replay tenth --format csv"))
	return []row{
		atMost("replay 100,000 runs, time per run", duration(s[0].seconds), "10,000 runs: "+duration(s[1].seconds), s[0].seconds/s[1].seconds/10, 1.25, "x"),
		atMost("the same, memory", "", "", s[0].megabytes, 1000, " MB"),
	}
}

// multiply makes a recording of many short runs on 50 tasks, without the wait for their agents.
func (l *lab) multiply(from, to string, runs int) {
	const tasks = 50
	source := must(resultdir.Open(l.path(from)))
	e := must(source.Experiment())
	model := must(source.Run(must(source.List(resultdir.RunsDir))[0]))
	check(source.Close())
	task := e.Tasks[0]
	e.Tasks, e.Saved, e.Design.Runs = nil, nil, runs/2/tasks
	for i := range tasks {
		task.Name = fmt.Sprint("task", i)
		e.Tasks = append(e.Tasks, task)
	}
	w := must(resultdir.Lock(l.path(to)))
	var g errgroup.Group
	g.SetLimit(64) // they share their waits for the disk
	for i := range runs {
		run := *model
		run.Condition, run.Task, run.Repeat, run.Block = e.Conditions[i%2].Name, e.Tasks[i/2%tasks].Name, i/2/tasks+1, i/2+1
		run.ID = fmt.Sprintf("%s.%s-r%d", run.Task, run.Condition, run.Repeat)
		e.Saved = append(e.Saved, resultdir.RunPath(run.ID, resultdir.RunFile))
		g.Go(func() error {
			var transcript strings.Builder
			newAuthor(i).transcript(&transcript, 1)
			draft := must(w.NewDraft())
			check(draft.Add(resultdir.TranscriptFile, func(w io.Writer) error {
				_, err := io.WriteString(w, transcript.String())
				return err
			}))
			must(readrun.Measure(e, &run, strings.NewReader(transcript.String()), nil))
			return draft.SaveRun(&run)
		})
	}
	check(g.Wait())
	check(w.SaveExperiment(e))
	check(w.Close())
}

func otherCommands(l *lab) []row {
	l.record("small", 6)
	l.record("large", 2000)
	var rows []row
	for _, command := range []string{
		"replay DIR", "replay DIR --format markdown", "replay DIR --format json", "replay DIR --format csv",
		"replay DIR --format junit", "replay DIR --format html", "list DIR", "show DIR task.plain-r1",
		"export DIR --out FRESH", "publish DIR --out FRESH", "merge DIR --out FRESH", "--resume DIR",
	} {
		on := func(dir string) []string { return words("bench " + strings.Replace(command, "DIR", dir, 1)) }
		s := l.race(3, on("large"), on("small"))
		rows = append(rows, row{work: strings.TrimSuffix(command, " --out FRESH") + ", 2,000 runs", measured: s[0].String(), baseline: "6 runs: " + s[1].String()})
	}
	for i := range 1000 {
		l.write(fmt.Sprintf("skills/s%d/SKILL.md", i), fmt.Sprintf("---\nname: s%d\ndescription: Use it when asked.\n---\nSee the s%d skill.\n%s",
			i, i/2, newAuthor(i).lines(200, "Then %s the %s with %s.\n")))
	}
	for _, command := range []string{"lint", "graph"} {
		s := l.race(3, words("bench "+command+" skills"), words("bench "+command+" skills/s1"))
		rows = append(rows, row{work: command + ", 1,000 skills", measured: s[0].String(), baseline: "1 skill: " + s[1].String()})
	}
	return rows
}
