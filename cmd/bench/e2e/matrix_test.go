//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/readrun"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/record"
)

// recordMatrix writes a simulated recording of 2,016 runs with long transcripts:
// 3 agents, 3 models, 14 tasks, 2 conditions and 8 repeats.
func recordMatrix(t *testing.T, dir string) {
	e := &record.Experiment{
		Format: record.Format, Kind: record.KindCompare, ID: "matrix", Bench: "test", Created: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
		Suite: record.Suite{Name: "matrix"}, Design: record.Design{Runs: 8},
		Conditions: []record.Condition{{Name: record.Plain}, {Name: record.Guided, Guidance: []record.Guidance{{Kind: record.Rules, Name: "AGENTS.md", Text: "Pass --sort to tool."}}}},
	}
	for i := range 9 {
		e.Agents = append(e.Agents, record.Agent{Name: []string{"api", "acp", "cmd"}[i/3], Model: "scripted/" + []string{"small", "medium", "large"}[i%3]})
	}
	for i := range 14 {
		e.Tasks = append(e.Tasks, record.Task{Name: fmt.Sprint("task-", i+1), Prompt: "Sort the table.", Checks: []record.Check{{Name: "answered", Answer: "sorted"}}})
	}
	w, err := resultdir.Lock(dir)
	if err != nil {
		t.Fatal(err)
	}
	var group errgroup.Group
	group.SetLimit(16)
	for i := range 2016 {
		cell, task, condition, repeat := i%9, i/9%14, i/126%2, i/252+1
		a := e.Agents[cell]
		run := &record.Run{
			ID:         fmt.Sprintf("%s-%s-%s-%s-r%d", a.Name, a.Model[len("scripted/"):], e.Tasks[task].Name, e.Conditions[condition].Name, repeat),
			Experiment: e.ID, Agent: a.Name, Model: a.Model, Task: e.Tasks[task].Name, Condition: e.Conditions[condition].Name,
			Repeat: repeat, Block: (repeat-1)*14 + task + 1,
		}
		// The guidance helps the first cells, and hurts the last.
		steps := 1 + float64(condition)*float64(cell-5)*0.09
		e.Saved = append(e.Saved, resultdir.RunPath(run.ID, resultdir.RunFile))
		group.Go(func() error { return saveRun(w, e, run, longTranscript(uint64(i), steps*float64(18+task))) })
	}
	if err := errors.Join(group.Wait(), w.SaveExperiment(e), w.Close()); err != nil {
		t.Fatal(err)
	}
}

func saveRun(w *resultdir.Writer, e *record.Experiment, run *record.Run, transcript []byte) error {
	if _, err := readrun.Measure(e, run, bytes.NewReader(transcript), nil); err != nil {
		return err
	}
	draft, err := w.NewDraft()
	if err != nil {
		return err
	}
	if err := draft.Add(resultdir.TranscriptFile, func(w io.Writer) error { _, err := w.Write(transcript); return err }); err != nil {
		return err
	}
	return draft.SaveRun(run)
}

func longTranscript(seed uint64, typicalSteps float64) []byte {
	random := rand.New(rand.NewPCG(seed, 1))
	var b bytes.Buffer
	b.WriteString(`{"bench":1,"type":"start","simulated":true}` + "\n")
	steps := int(typicalSteps * (0.6 + 0.8*random.Float64()))
	for i := range steps {
		command, output, code := fmt.Sprintf("tool --column %d table.csv", i), strings.Repeat("<td>\"a row\"</td>\n", 80), 0
		switch random.IntN(12) {
		case 0:
			command = "tool --help"
		case 1:
			command, output, code = "tool --order table.csv", "error: unknown flag --order", 2
		}
		quoted, _ := json.Marshal(output)
		fmt.Fprintf(&b, `{"type":"round","usage":{"input_tokens":%d,"output_tokens":80}}`+"\n", 3000+random.IntN(500))
		fmt.Fprintf(&b, `{"type":"tool","command":%q,"output":%s,"exit_code":%d}`+"\n", command, quoted, code)
	}
	answer := "sorted"
	if random.IntN(10) == 0 {
		answer = "gave up"
	}
	fmt.Fprintf(&b, `{"type":"end","answer":%q,"seconds":%d}`+"\n", answer, 2*steps)
	return b.Bytes()
}
