// Package agy runs the Antigravity CLI.
//
// All figures come from its stream, which has no cost and no list of skills. Its shell
// starts in a scratch folder that all runs on a machine share, so every prompt ends with a
// line that says where to work.
//
// It is tested against transcripts of release 1.1 and a fake program, and not against the
// real one.
package agy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/agy/agystream"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/record"
)

// maxPromptArg is somewhat less than Linux allows in one argument.
const maxPromptArg = 120 << 10

// CLI describes how to set up, start and observe the program.
func CLI() cli.Program {
	return cli.Program{
		Agent: agent.Agent{
			Name: "agy", Program: "agy", Install: "see https://antigravity.google for the Antigravity CLI",
			Login: "run 'agy' and sign in; the login must be in ~/" + configDir + "antigravity-oauth-token, not in a keyring",
			// Some releases do not read AGENTS.md in print mode, so rules go in the prompt.
			SkillsDir: ".agents/skills",
		},
		Profile: profile, Start: start, Observe: observe,
	}
}

const configDir = ".gemini/antigravity-cli/"

func profile(_ context.Context, l *cli.Launch) (err error) {
	l.ConfigFile = configDir + "settings.json"
	if l.Config, err = cli.ReadSettings(cli.UserPath("", l.ConfigFile), "model", "modelProvider", "gcp", "enableTelemetry"); err != nil {
		return err
	}
	l.PassEnv(os.Environ(), "ANTIGRAVITY_API_KEY", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT")
	const token = configDir + "antigravity-oauth-token"
	_, err = l.ShareLogin(cli.UserPath("", token), token)
	return err
}

func start(l *cli.Launch) error {
	// Its shell starts in a scratch folder unless it is told where to work.
	prompt := l.PromptWithSystem() + "\n\nThe workspace is " + l.Box.Work + ". Run every command there."
	l.Command.Args, l.Command.Stdin = []string{"agy", "-p", prompt}, nil
	if len(prompt) > maxPromptArg {
		event, _ := json.Marshal(cli.Settings{"event": "user", "message": cli.Settings{"content": prompt}}) // strings always encode
		l.Command.Args, l.Command.Stdin = []string{"agy", "-p=", "--input-format", "stream-json"}, strings.NewReader(string(event)+"\n")
	}
	// agy has a time limit of its own, 5 minutes by default. It is set past the run's, which
	// ends it first.
	limit := cmp.Or(l.Timeout, 24*time.Hour) + time.Minute
	l.Command.Args = append(l.Command.Args, "--output-format", "stream-json", "--dangerously-skip-permissions",
		"--print-timeout", fmt.Sprintf("%.0fs", math.Ceil(limit.Seconds())), "--add-dir", l.Box.Work)
	l.AddOption("--model", l.Model)
	if len(l.MCP) == 0 {
		return nil
	}
	servers := l.MCPSettings(func(url string) cli.Settings { return cli.Settings{"serverUrl": url} })
	return l.WriteSettings(".gemini/config/mcp_config.json", cli.Settings{"mcpServers": servers})
}

func observe(_ context.Context, l *cli.Launch, o *record.Observed) {
	if line := cli.LastLineWith(cli.Tail(l.Stderr), agystream.TimedOut); line != "" {
		o.Stop = new(ending.For(record.CauseTimeout, line))
	}
}
