// Package gemini runs Gemini CLI.
//
// Its stream does not mark requests and hides exit codes, so the rounds and exit codes
// come from its log of each chat. The list of skills comes from its system prompt, which
// it is asked to write to a file. It reports no cost.
//
// The tokens are in the stream's final event. For a run that is cut off they come from the
// log, and are marked as inferred because the log lacks the requests of the model router.
//
// Even with --yolo it refuses some flags, such as -e, once it has seen them in a command's
// output. That falls on the condition that reads --help. Over ACP it asks for permission
// instead, and the command runs.
//
// Over ACP the tokens come from its telemetry, which is directed to a file in the run's
// HOME, without prompts. That file is complete only after a clean exit.
package gemini

import (
	"context"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/cli"
)

// CLI describes how to set up, start and observe the program.
func CLI() cli.Program {
	return cli.Program{
		Agent: agent.Agent{
			Name: "gemini", Program: "gemini", Install: "npm install -g @google/gemini-cli",
			Login:     "set GEMINI_API_KEY, or use Vertex AI; Google no longer accepts a personal account's login from Gemini CLI",
			SkillsDir: ".agents/skills", RulesFile: "GEMINI.md",
		},
		Profile: profile, Start: start, Observe: observe,
		LastRetry: lastRetry,
		ACP: cli.Adapter{
			Start: startACP, Observe: observeACP, LastRetry: lastRetryACP,
			Mode:  "yolo",          // in any other mode it denies subagents without asking
			Grace: 5 * time.Second, // it writes its telemetry as it exits
		},
	}
}

func userPath(name string) string { return cli.UserPath("GEMINI_CLI_HOME", "", ".gemini", name) }

func profile(_ context.Context, l *cli.Launch) error {
	user, err := cli.ReadSettings(userPath("settings.json"), "security", "model", "modelConfigs", "billing", "privacy")
	if err != nil {
		return err
	}
	env, err := cli.EnvWithDotenv(userPath(".env"), userPath("../.env"))
	if err != nil {
		return err
	}
	l.PassEnv(env, "GEMINI_API_KEY*", "GEMINI_MODEL", "GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_CLI_USE_COMPUTE_ADC", "GOOGLE_API_KEY",
		"GOOGLE_GENAI_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_CLOUD_PROJECT*", "CODE_ASSIST_ENDPOINT")
	l.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
	l.Setenv("NO_BROWSER", "true") // so that a missing login fails, and does not wait
	l.Setenv("GEMINI_WRITE_SYSTEM_MD", l.HomePath(promptFile))
	l.WorkLogs = func() []string { return l.Logs(logDir) }
	auth := authType(l, cli.Get[string](user, "security", "auth", "selectedType"))
	l.Config, l.ConfigFile = user, ".gemini/settings.json"
	l.Config["model"] = cli.Pick(cli.Get[cli.Settings](user, "model"), "name")
	l.Config["general"] = cli.Settings{"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
	delete(l.Config, "security")
	if auth != "" {
		l.Config["security"] = cli.Settings{"auth": cli.Settings{"selectedType": auth}}
	}
	if auth == "vertex-ai" {
		return l.PassGoogleCloud(env)
	}
	// Where there is no keychain, a key that was typed in is kept here, encrypted.
	stored, err := l.CopyIn(userPath("gemini-credentials.json"), ".gemini/gemini-credentials.json")
	l.Account.KeepSecret(string(stored))
	if err != nil || auth != "oauth-personal" {
		return err
	}
	_, err = l.ShareLogin(userPath("oauth_creds.json"), ".gemini/oauth_creds.json")
	return err
}

// authType returns the login method to select in the settings. With none selected, Gemini CLI
// refuses a key that comes with a base URL.
func authType(l *cli.Launch, selected string) string {
	switch {
	case selected == "oauth-personal" && l.Getenv("GEMINI_API_KEY") != "" && l.Getenv("GOOGLE_GENAI_USE_GCA") != "true":
		// Google has stopped accepting personal logins, so this setting is most often a leftover.
		return "gemini-api-key"
	case selected != "":
		return selected
	case l.Getenv("GOOGLE_GENAI_USE_GCA") == "true":
		return "oauth-personal"
	case l.Getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return "vertex-ai"
	case l.Getenv("GEMINI_API_KEY") != "":
		return "gemini-api-key"
	}
	return ""
}

func start(l *cli.Launch) error {
	l.Command.Args = []string{"gemini", "--output-format", "stream-json", "--yolo"}
	l.AddOption("--model", l.Model)
	l.Config["mcpServers"] = l.MCPSettings(func(url string) cli.Settings { return cli.Settings{"httpUrl": url, "trust": true} })
	if l.System == "" {
		return nil
	}
	// Gemini CLI has no flag that adds to its system prompt, but it includes this file in that
	// prompt.
	return l.WriteFile(".gemini/GEMINI.md", []byte(l.System), 0o600)
}
