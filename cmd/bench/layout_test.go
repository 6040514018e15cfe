package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

// TestWhatAPackageMayNotLink holds the layout to what docs/architecture.md says.
// Go itself refuses import cycles.
func TestWhatAPackageMayNotLink(t *testing.T) {
	const module = "github.com/bench/bench/"
	runsAgents := []string{
		"internal/agent", "internal/sandbox", "internal/model",
		"github.com/modelcontextprotocol/go-sdk/mcp", "github.com/coder/acp-go-sdk", "github.com/openai/openai-go/v3",
	}
	forbidden := map[string][]string{
		"record":                 {"suites", "analyze", "replay", "runner", "report"},
		"analyze":                {"suites", "replay", "runner", "report", "internal/sandbox"},
		"replay":                 append([]string{"runner", "report"}, runsAgents...),
		"internal/agent/formats": append([]string{"net/http", "os/exec"}, runsAgents...),
		"runner":                 {"report"},
	}
	for name, others := range forbidden {
		list := exec.Command("go", "list", "-deps", "./"+name)
		list.Dir = testenv.Root()
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, linked := range strings.Fields(string(out)) {
			if slices.Contains(others, strings.TrimPrefix(linked, module)) {
				t.Errorf("%s links %s", name, linked)
			}
		}
	}
}
