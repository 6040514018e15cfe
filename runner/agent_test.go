package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/record"
	"github.com/bench/bench/runner"
)

// skillReader stands in for a real agent. It reads its skills, and asks no model.
type skillReader struct{}

func (skillReader) Info() runner.AgentInfo {
	return runner.AgentInfo{Name: "reader", Version: "1", SkillsDir: "skills"}
}

func (skillReader) Run(ctx context.Context, s *runner.Session) error {
	const command = "cat skills/*/SKILL.md"
	var output strings.Builder
	code, err := s.Exec(ctx, runner.Command{Args: []string{"sh", "-c", command}, Stdout: &output})
	if err != nil {
		return err
	}
	type event = map[string]any
	transcript := json.NewEncoder(s.Transcript)
	return errors.Join(
		transcript.Encode(event{"bench": 1, "type": "round", "usage": record.Usage{Input: 900, Output: 40}}),
		transcript.Encode(event{"type": "tool", "command": command, "output": output.String(), "exit_code": code}),
		transcript.Encode(event{"type": "end", "answer": "Done."}),
	)
}

// Run the demo suite with an agent of your own.
func ExampleAgent() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	recording, err := runner.Run(context.Background(), runner.Config{
		Tasks:   runner.Tasks{Suite: "demo"},
		Agents:  runner.Agents{Custom: []runner.Agent{skillReader{}}},
		Design:  record.Design{Runs: 1},
		Output:  runner.Output{Dir: filepath.Join(dir, "results")},
		Sandbox: "none", // so that the example runs anywhere; leave this out for a real agent
	})
	if err != nil {
		log.Panic(err)
	}
	for _, run := range recording.Runs {
		if run.Task == recording.Experiment.Tasks[0].Name {
			fmt.Println(run.Agent, run.Condition, run.Status, "errors:", run.Metrics[record.Errors])
		}
	}
	// Unordered output:
	// reader plain completed errors: 1
	// reader guided completed errors: 0
}

// failingAgent ends every run with one error.
type failingAgent struct {
	info runner.AgentInfo
	err  error
}

func (a failingAgent) Info() runner.AgentInfo                     { return a.info }
func (a failingAgent) Run(context.Context, *runner.Session) error { return a.err }

func TestCustomAgentErrors(t *testing.T) {
	const key = "my-own-key-1234"
	for want, custom := range map[string]failingAgent{
		"needs a name":         {},
		"is a built-in one":    {info: runner.AgentInfo{Name: "claude"}},
		"within the workspace": {info: runner.AgentInfo{Name: "mine", SkillsDir: "../skills"}},
		"mine is not logged in: invalid API key [redacted]": {
			info: runner.AgentInfo{Name: "mine", Secrets: []string{key}}, err: errors.New("invalid API key " + key),
		},
	} {
		_, err := runner.Run(t.Context(), runner.Config{
			Tasks: runner.Tasks{Suite: "demo"}, Agents: runner.Agents{Custom: []runner.Agent{custom}},
			Output: runner.Output{Dir: filepath.Join(t.TempDir(), "results")}, Sandbox: "none",
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
