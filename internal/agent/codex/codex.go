// Package codex runs Codex.
//
// Its stream lacks the rounds, the model, the list of skills, and the tokens of subagents
// and of a run that was cut off. All these come from its rollouts, the logs that it keeps
// of each thread. A request that compacts the conversation counts as a round. Codex
// reports no cost.
//
// The stream also has no event for a call that fails or is refused before it starts, such
// as a patch that does not apply or "rm -rf", nor for minor tools such as write_stdin.
// These calls are found in the rollout, and their results in stderr, where RUST_LOG makes
// Codex log them. Each is stored with its name, its command and the first line of its
// error. If the user sets RUST_LOG, or the release logs no results, the counts are those
// of the stream alone.
//
// Over ACP the same logs are read. If the adapter shows a call that "codex exec" does not,
// such as viewing an image, the two cannot be lined up, and the calls are those of the
// stream alone. Zed's older adapter logs only running totals, so its tokens are inferred,
// with cache writes counted as input.
package codex

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/cli"
)

// CLI describes how to set up, start and observe the program.
func CLI() cli.Program {
	return cli.Program{
		Agent: agent.Agent{
			Name: "codex", Program: "codex", Install: "npm install -g @openai/codex",
			Login:     "run 'codex login', or set CODEX_API_KEY",
			SkillsDir: ".agents/skills", RulesFile: "AGENTS.md",
		},
		Profile: profile, Start: start, Observe: observe,
		LastRetry: func(l *cli.Launch) string { return lastRetry(cli.Tail(l.Stderr)) },
		ACP:       cli.Adapter{Start: startACP, Observe: observeACP, LastRetry: lastRetryACP},
	}
}

func userPath(name string) string { return cli.UserPath("CODEX_HOME", ".codex", name) }

func profile(ctx context.Context, l *cli.Launch) (err error) {
	if l.Config, err = userSettings(); err != nil {
		return err
	}
	l.ConfigFile = ".codex/config.toml"
	cli.Merge(l.Config, cli.Settings{
		"allow_login_shell": false,                          // /etc/profile would take the target off PATH
		"analytics":         cli.Settings{"enabled": false}, // sending them can delay its exit by 5 seconds
		// Codex would download these from the user's account.
		"features": cli.Settings{"apps": false, "plugins": false},
	})
	if catalog := cli.Get[string](l.Config, "model_catalog_json"); catalog != "" {
		l.Config["model_catalog_json"] = l.HomePath(".codex/catalog.json")
		if _, err := l.CopyIn(cli.ResolvePath(catalog, userPath("")), ".codex/catalog.json"); err != nil {
			return err
		}
	}
	env, err := cli.EnvWithDotenv(userPath(".env"))
	if err != nil {
		return err
	}
	return passLogin(ctx, l, env)
}

// userSettings returns the user's model and the one provider that serves it.
func userSettings() (cli.Settings, error) {
	keys := []string{"model", "model_provider", "model_providers", "model_reasoning_effort", "model_reasoning_summary",
		"model_verbosity", "model_context_window", "model_auto_compact_token_limit", "model_catalog_json", "service_tier",
		"openai_base_url", "chatgpt_base_url", "forced_login_method", "forced_chatgpt_workspace_id"}
	user, err := cli.ReadSettings(userPath("config.toml"), append(keys, "profile", "profiles")...)
	if err != nil {
		return nil, err
	}
	cli.Merge(user, cli.Get[cli.Settings](user, "profiles", cli.Get[string](user, "profile")))
	user["model_providers"] = cli.Pick(cli.Get[cli.Settings](user, "model_providers"), cli.Get[string](user, "model_provider"))
	return cli.Pick(user, keys...), nil
}

func passLogin(ctx context.Context, l *cli.Launch, env []string) error {
	name := cmp.Or(cli.Get[string](l.Config, "model_provider"), "openai")
	provider := cli.Get[cli.Settings](l.Config, "model_providers", name)
	l.PassEnv(env, "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_OSS_*")
	for _, variable := range append(slices.Collect(maps.Values(cli.Get[cli.Settings](provider, "env_http_headers"))), provider["env_key"]) {
		if variable, ok := variable.(string); ok {
			l.PassEnv(env, variable)
			l.Account.KeepSecret(l.Getenv(variable))
		}
	}
	if strings.HasPrefix(name, "amazon-bedrock") {
		l.PassAWS(ctx, env)
	}
	if l.HasAnyEnv("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", cli.Get[string](provider, "env_key")) {
		return nil
	}
	found, err := l.ShareLogin(userPath("auth.json"), ".codex/auth.json")
	if err != nil || name != "openai" || found {
		return err
	}
	// Codex ignores OpenAI's usual variables, which a user would expect to work.
	key := cli.LookupEnv(append(env, l.Env...), "OPENAI_API_KEY")
	if key == "" {
		l.NoLogin = "codex has no auth.json and no key (a login in the system's keyring cannot be lent)"
		return nil
	}
	l.Setenv("CODEX_API_KEY", key)
	if url := cli.LookupEnv(env, "OPENAI_BASE_URL"); url != "" && l.Config["openai_base_url"] == nil {
		l.Config["openai_base_url"] = url
	}
	return nil
}

// enableTracing makes Codex log each tool call's result to stderr, unless the user has set
// RUST_LOG.
func enableTracing(l *cli.Launch) {
	if l.Getenv("RUST_LOG") == "" {
		// The commands that it runs must not inherit the variable.
		l.Setenv("RUST_LOG", logFilter)
		l.Config["shell_environment_policy"] = cli.Settings{"exclude": []string{"RUST_LOG"}}
	}
}

func start(l *cli.Launch) error {
	l.Command.Args = []string{"codex", "exec", "--json", "--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check"}
	l.AddOption("--model", l.Model)
	if l.System != "" {
		l.Config["developer_instructions"] = l.System
	}
	enableTracing(l)
	l.Config["mcp_servers"] = l.MCPSettings(func(url string) cli.Settings { return cli.Settings{"url": url, "required": true} })
	return nil
}
