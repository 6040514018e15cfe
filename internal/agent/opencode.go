package agent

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
	"sync"

	"github.com/tidwall/gjson"
)

func opencode() *Agent {
	c := cli{start: startOpencode, observe: observeOpencode, lastRetry: opencodeRetry}
	return &Agent{
		Name: "opencode", Program: "opencode", Install: "npm install -g opencode-ai",
		Login:     "run 'opencode auth login', or set the provider's key variable",
		SkillsDir: ".agents/skills", RulesFile: "AGENTS.md", RulesFallback: "CLAUDE.md",
		ReportsCost: true, profile: opencodeProfile, check: checkCLI, run: c.run,
	}
}

func opencodeProfile(ctx context.Context, l *launch) error {
	l.configFile = ".config/opencode/opencode.json"
	l.workLogs = func() []string { return []string{opencodeJournal} }
	if err := opencodeSettings(l); err != nil {
		return err
	}
	merge(l.config, settings{
		"autoupdate": false, "share": "disabled", "snapshot": false,
		"agent": settings{"title": settings{"disable": true}}, // no total counts its request
	})
	// Without these, each run would fetch the list of models, and ripgrep.
	models, err1 := l.copyIn(userPath("XDG_CACHE_HOME", ".cache", "opencode", "models.json"), ".cache/opencode/models.json")
	_, err2 := l.copyIn(userPath("XDG_CACHE_HOME", ".cache", "opencode", "bin", "rg"), ".cache/opencode/bin/rg")
	// This has the model that was used last, which is the default.
	recent, err3 := l.copyIn(userPath("XDG_STATE_HOME", ".local/state", "opencode", "model.json"), ".local/state/opencode/model.json")
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	provider, _, _ := strings.Cut(cmp.Or(l.Model, at[string](l.config, "model"), gjson.GetBytes(recent, "recent.0.providerID").Str), "/")
	return opencodeLogin(ctx, l, provider, models)
}

// opencodeSettings gathers the user's providers and model from each place in
// which opencode would find them.
func opencodeSettings(l *launch) error {
	keys := []string{"provider", "model", "small_model", "enabled_providers", "disabled_providers"}
	dir := userPath("XDG_CONFIG_HOME", ".config", "opencode")
	var files []string
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		files = append(files, filepath.Join(dir, name))
	}
	for _, file := range append(files, os.Getenv("OPENCODE_CONFIG")) {
		user, err := readSettings(file, keys...)
		if err != nil {
			return err
		}
		merge(l.config, resolveReferences(user, filepath.Dir(file)))
	}
	user, err := parseSettings("OPENCODE_CONFIG_CONTENT", os.Getenv("OPENCODE_CONFIG_CONTENT"), keys...)
	merge(l.config, resolveReferences(user, dir))
	return err
}

var opencodeReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(env|file):([^}]+)\}`) })

// resolveReferences fills in {env:NAME} and {file:PATH}, which would find
// nothing in the sandbox.
func resolveReferences(s settings, dir string) settings {
	mapStrings(s, func(_, value string) string {
		return opencodeReference().ReplaceAllStringFunc(value, func(reference string) string {
			m := opencodeReference().FindStringSubmatch(reference)
			if m[1] == "env" {
				return os.Getenv(m[2])
			}
			text, err := readUserFile(userFile(m[2], dir))
			if err != nil || text == "" {
				return reference // for opencode to complain of
			}
			return strings.TrimSpace(text)
		})
	})
	return s
}

// opencodeLogin lends the login of one provider, or with "" of any that
// opencode might choose.
func opencodeLogin(ctx context.Context, l *launch, provider string, models []byte) error {
	env, providers := os.Environ(), []string{"anthropic", "openai", "google", "openrouter", "opencode"}
	var sections []string
	if provider != "" {
		small, _, _ := strings.Cut(at[string](l.config, "small_model"), "/")
		providers = slices.Compact([]string{provider, cmp.Or(small, provider)})
		sections = providers
		l.config["provider"] = only(at[settings](l.config, "provider"), providers...)
	}
	for _, p := range providers {
		prefix := strings.ToUpper(strings.ReplaceAll(p, "-", "_"))
		l.passEnv(env, prefix+"_API_KEY", prefix+"_BASE_URL")
		for _, name := range gjson.GetBytes(models, gjson.Escape(p)+".env").Array() {
			l.passEnv(env, name.Str)
		}
		for _, name := range at[[]any](l.config, "provider", p, "env") {
			l.passEnv(env, fmt.Sprint(name))
		}
		switch {
		case p == "google":
			l.passEnv(env, "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY")
		case p == "azure":
			l.passEnv(env, "AZURE_RESOURCE_NAME")
		case p == "amazon-bedrock":
			l.carryAWS(ctx, env)
		case strings.HasPrefix(p, "google-vertex"):
			l.passEnv(env, "GOOGLE_VERTEX_*", "VERTEX_LOCATION")
			if err := l.carryGoogleCloud(env); err != nil {
				return err
			}
		}
	}
	_, err := l.lend(userPath("XDG_DATA_HOME", ".local/share", "opencode", "auth.json"), ".local/share/opencode/auth.json", sections...)
	return err
}

func startOpencode(l *launch) error {
	l.command.Args = []string{"opencode", "run", "--format", "json", "--auto", "--print-logs", "--log-level", "ERROR"}
	l.addOption("--model", l.Model)
	l.setenv("PWD", l.Box.Work) // which it prefers to its working folder
	l.config["mcp"] = l.mcpSettings(func(url string) settings { return settings{"type": "remote", "url": url, "oauth": false} })
	if l.System == "" {
		return nil
	}
	return l.write(".config/opencode/AGENTS.md", []byte(l.System), 0o600)
}
