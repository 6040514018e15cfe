// Package opencode runs opencode.
//
// Its stream gives the tokens and cost of each request in the main conversation. The
// model, and the tokens of subagents, come from its database. So do all the figures of a
// run over ACP. The cost is known only for a model whose price opencode has. A request
// that compacts the conversation counts as a round. The request for a title is in no
// total, so titles are turned off.
//
// A request is stored only when its tool calls have ended. If a run is cut off during a
// command, that request's tokens and that call are missing, and both figures are marked as
// inferred.
//
// The list of skills comes from "opencode debug skill". opencode needs ripgrep to open a
// skill, and downloads it unless it is on PATH or in the user's cache.
package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/cli"
)

// CLI describes how to set up, start and observe the program.
func CLI() cli.Program {
	return cli.Program{
		Agent: agent.Agent{
			Name: "opencode", Program: "opencode", Install: "npm install -g opencode-ai",
			Login:     "run 'opencode auth login', or set the provider's key variable",
			SkillsDir: ".agents/skills", RulesFile: "AGENTS.md", RulesFallback: "CLAUDE.md",
			ReportsCost: func(string) bool { return true },
		},
		Profile: profile, Start: start, Observe: observe,
		LastRetry: lastRetry,
		ACP:       cli.Adapter{Start: startACP, Observe: readReplies, LastRetry: lastRetry},
	}
}

func profile(ctx context.Context, l *cli.Launch) error {
	l.ConfigFile = ".config/opencode/opencode.json"
	l.WorkLogs = func() []string { return []string{journalFile} }
	if err := gatherSettings(l); err != nil {
		return err
	}
	cli.Merge(l.Config, cli.Settings{
		"autoupdate": false, "share": "disabled", "snapshot": false,
		"agent": cli.Settings{"title": cli.Settings{"disable": true}}, // the request for a title is in none of its totals
	})
	// Without these, each run would fetch the list of models, and ripgrep.
	models, err1 := l.CopyIn(cli.UserPath("XDG_CACHE_HOME", ".cache", "opencode", "models.json"), ".cache/opencode/models.json")
	_, err2 := l.CopyIn(cli.UserPath("XDG_CACHE_HOME", ".cache", "opencode", "bin", "rg"), ".cache/opencode/bin/rg")
	// This has the model that was used last, which is the default.
	recent, err3 := l.CopyIn(cli.UserPath("XDG_STATE_HOME", ".local/state", "opencode", "model.json"), ".local/state/opencode/model.json")
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	provider, _, _ := strings.Cut(cmp.Or(l.Model, cli.Get[string](l.Config, "model"), gjson.GetBytes(recent, "recent.0.providerID").Str), "/")
	return passLogin(ctx, l, provider, models)
}

// gatherSettings gathers the user's providers and model from each place in
// which opencode would find them.
func gatherSettings(l *cli.Launch) error {
	keys := []string{"provider", "model", "small_model", "enabled_providers", "disabled_providers"}
	dir := cli.UserPath("XDG_CONFIG_HOME", ".config", "opencode")
	var files []string
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		files = append(files, filepath.Join(dir, name))
	}
	for _, file := range append(files, os.Getenv("OPENCODE_CONFIG")) {
		user, err := cli.ReadSettings(file, keys...)
		if err != nil {
			return err
		}
		cli.Merge(l.Config, resolveReferences(user, filepath.Dir(file)))
	}
	user, err := cli.ParseSettings("OPENCODE_CONFIG_CONTENT", os.Getenv("OPENCODE_CONFIG_CONTENT"), keys...)
	cli.Merge(l.Config, resolveReferences(user, dir))
	return err
}

var referencePattern = regexp.MustCompile(`\{(env|file):([^}]+)\}`)

// resolveReferences fills in {env:NAME} and {file:PATH}, which would find
// nothing in the sandbox.
func resolveReferences(s cli.Settings, dir string) cli.Settings {
	cli.MapStrings(s, func(_, value string) string {
		return referencePattern.ReplaceAllStringFunc(value, func(reference string) string {
			m := referencePattern.FindStringSubmatch(reference)
			if m[1] == "env" {
				return os.Getenv(m[2])
			}
			text, err := cli.ReadUserFile(cli.ResolvePath(m[2], dir))
			if err != nil || text == "" {
				return reference // for opencode to complain of
			}
			return strings.TrimSpace(text)
		})
	})
	return s
}

// passLogin gives the run the login of one provider. If provider is "", it gives those of all
// that opencode might choose.
func passLogin(ctx context.Context, l *cli.Launch, provider string, models []byte) error {
	env, providers := os.Environ(), []string{"anthropic", "openai", "google", "openrouter", "opencode"}
	var sections []string
	if provider != "" {
		small, _, _ := strings.Cut(cli.Get[string](l.Config, "small_model"), "/")
		providers = slices.Compact([]string{provider, cmp.Or(small, provider)})
		sections = providers
		l.Config["provider"] = cli.Pick(cli.Get[cli.Settings](l.Config, "provider"), providers...)
	}
	for _, p := range providers {
		prefix := strings.ToUpper(strings.ReplaceAll(p, "-", "_"))
		l.PassEnv(env, prefix+"_API_KEY", prefix+"_BASE_URL")
		for _, name := range gjson.GetBytes(models, gjson.Escape(p)+".env").Array() {
			l.PassEnv(env, name.Str)
		}
		for _, name := range cli.Get[[]any](l.Config, "provider", p, "env") {
			l.PassEnv(env, fmt.Sprint(name))
		}
		switch {
		case p == "google":
			l.PassEnv(env, "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY")
		case p == "azure":
			l.PassEnv(env, "AZURE_RESOURCE_NAME")
		case p == "amazon-bedrock":
			l.PassAWS(ctx, env)
		case strings.HasPrefix(p, "google-vertex"):
			l.PassEnv(env, "GOOGLE_VERTEX_*", "VERTEX_LOCATION")
			if err := l.PassGoogleCloud(env); err != nil {
				return err
			}
		}
	}
	_, err := l.ShareLogin(cli.UserPath("XDG_DATA_HOME", ".local/share", "opencode", "auth.json"), ".local/share/opencode/auth.json", sections...)
	return err
}

func start(l *cli.Launch) error {
	l.Command.Args = []string{"opencode", "run", "--format", "json", "--auto", "--print-logs", "--log-level", "ERROR"}
	l.AddOption("--model", l.Model)
	l.Setenv("PWD", l.Box.Work) // opencode trusts this variable over its real working folder
	l.Config["mcp"] = l.MCPSettings(func(url string) cli.Settings { return cli.Settings{"type": "remote", "url": url, "oauth": false} })
	if l.System == "" {
		return nil
	}
	return l.WriteFile(".config/opencode/AGENTS.md", []byte(l.System), 0o600)
}

// startACP makes opencode log its retries to stderr.
func startACP(l *cli.Launch) error {
	l.Setenv("OPENCODE_PRINT_LOGS", "1")
	l.Setenv("OPENCODE_LOG_LEVEL", "ERROR")
	return nil
}
