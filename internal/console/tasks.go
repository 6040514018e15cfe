package console

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/bench/bench/internal/check"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/prose"
)

// WriteTasks shows each task's prompt, inputs and checks. Their text keeps its
// own lines, indented so that none can pass for a row of the plan.
func WriteTasks(w io.Writer, tasks []engine.TaskSummary) error {
	var b strings.Builder
	row := func(label, text string) {
		for line := range strings.Lines(printable.Text(text)) {
			b.WriteString(strings.TrimRight(fmt.Sprintf("  %-10s%s", label, line), " \n") + "\n")
			label = ""
		}
	}
	for _, task := range tasks {
		b.WriteString(hang("Task       ", task.Name))
		row("Prompt", task.Prompt)
		row("System", task.System)
		for _, in := range task.Inputs {
			row("Input", input(in))
		}
		for _, command := range task.Setup {
			row("Setup", command)
		}
		for _, c := range task.Checks {
			row("Check", describeCheck(c))
		}
		if !task.Graded() {
			row("Score", "none: the task is not graded")
		}
		b.WriteString("\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func input(in engine.InputSummary) string {
	if in.Missing {
		return in.From + " (missing)"
	}
	return in.To + " from " + cmp.Or(in.From, "the suite's text")
}

func describeCheck(c engine.CheckSummary) string {
	var weight, critical, unscored string
	if c.Weight != 0 && c.Weight != 1 {
		weight = fmt.Sprintf("weight %g", c.Weight)
	}
	if c.Critical {
		critical = "critical"
	}
	if !c.Scored {
		unscored = "not scored"
	}
	if marks := prose.Join(", ", weight, critical, unscored); marks != "" {
		return check.Describe(c.Check) + " (" + marks + ")"
	}
	return check.Describe(c.Check)
}
