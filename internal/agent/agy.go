package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/bench/bench/record"
)

// agyTimedOut is how agy says that --print-timeout passed. Some releases say it
// on stderr alone, and report success.
const agyTimedOut = "print timeout after"

// maxAgyPrompt is somewhat less than Linux allows in one argument.
const maxAgyPrompt = 120 << 10

func agy() *Agent {
	c := cli{start: startAgy, observe: observeAgy}
	return &Agent{
		Name: "agy", Program: "agy", Install: "see https://antigravity.google for the Antigravity CLI",
		Login:     "run 'agy' and sign in; the login must be in ~/" + agyHome + "antigravity-oauth-token, not in a keyring",
		SkillsDir: ".agents/skills", // print mode has not always read AGENTS.md
		profile:   agyProfile, check: checkCLI, run: c.run,
	}
}

const agyHome = ".gemini/antigravity-cli/"

func agyProfile(_ context.Context, l *launch) (err error) {
	l.configFile = agyHome + "settings.json"
	if l.config, err = readSettings(userPath("", l.configFile), "model", "modelProvider", "gcp", "enableTelemetry"); err != nil {
		return err
	}
	l.passEnv(os.Environ(), "ANTIGRAVITY_API_KEY", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT")
	const token = agyHome + "antigravity-oauth-token"
	_, err = l.lend(userPath("", token), token)
	return err
}

func startAgy(l *launch) error {
	// Its shell starts in a scratch folder unless it is told where to work.
	prompt := l.promptWithSystem() + "\n\nThe workspace is " + l.Box.Work + ". Run every command there."
	l.command.Args, l.command.Stdin = []string{"agy", "-p", prompt}, nil
	if len(prompt) > maxAgyPrompt {
		event, _ := json.Marshal(settings{"event": "user", "message": settings{"content": prompt}}) // strings always encode
		l.command.Args, l.command.Stdin = []string{"agy", "-p=", "--input-format", "stream-json"}, strings.NewReader(string(event)+"\n")
	}
	// Its own limit, 5 minutes by default, is put past the run's.
	limit := cmp.Or(l.Timeout, 24*time.Hour) + time.Minute
	l.command.Args = append(l.command.Args, "--output-format", "stream-json", "--dangerously-skip-permissions",
		"--print-timeout", fmt.Sprintf("%.0fs", math.Ceil(limit.Seconds())), "--add-dir", l.Box.Work)
	l.addOption("--model", l.Model)
	if len(l.MCP) == 0 {
		return nil
	}
	servers := l.mcpSettings(func(url string) settings { return settings{"serverUrl": url} })
	return l.writeSettings(".gemini/config/mcp_config.json", settings{"mcpServers": servers})
}

// promptWithSystem is the prompt for a program that takes no system text.
func (l *launch) promptWithSystem() string {
	if l.System == "" {
		return l.Prompt
	}
	return l.System + "\n\n" + l.Prompt
}

func observeAgy(_ context.Context, l *launch, o *record.Observed) {
	if line := lastLineWith(tail(l.Stderr), agyTimedOut); line != "" {
		o.Stop = new(stopped(record.CauseTimeout, line))
	}
}
