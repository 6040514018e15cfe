package agent

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

func codex() *Agent {
	c := cli{start: startCodex, observe: observeCodex, lastRetry: codexRetry}
	return &Agent{
		Name: "codex", Program: "codex", Install: "npm install -g @openai/codex",
		Login:     "run 'codex login', or set CODEX_API_KEY",
		SkillsDir: ".agents/skills", RulesFile: "AGENTS.md",
		profile: codexProfile, check: checkCLI, run: c.run,
	}
}

func codexPath(name string) string { return userPath("CODEX_HOME", ".codex", name) }

func codexProfile(ctx context.Context, l *launch) (err error) {
	if l.config, err = codexSettings(); err != nil {
		return err
	}
	l.configFile = ".codex/config.toml"
	merge(l.config, settings{
		"allow_login_shell": false,                      // /etc/profile would take the target off PATH
		"analytics":         settings{"enabled": false}, // it would wait up to 5 seconds to send them
		// These come down from the user's account.
		"features": settings{"apps": false, "plugins": false},
	})
	if catalog := at[string](l.config, "model_catalog_json"); catalog != "" {
		l.config["model_catalog_json"] = l.home(".codex/catalog.json")
		if _, err := l.copyIn(userFile(catalog, codexPath("")), ".codex/catalog.json"); err != nil {
			return err
		}
	}
	env, err := withDotenv(codexPath(".env"))
	if err != nil {
		return err
	}
	return codexLogin(ctx, l, env)
}

// codexSettings returns the user's model and the one provider that serves it.
func codexSettings() (settings, error) {
	keys := []string{"model", "model_provider", "model_providers", "model_reasoning_effort", "model_reasoning_summary",
		"model_verbosity", "model_context_window", "model_auto_compact_token_limit", "model_catalog_json", "service_tier",
		"openai_base_url", "chatgpt_base_url", "forced_login_method", "forced_chatgpt_workspace_id"}
	user, err := readSettings(codexPath("config.toml"), append(keys, "profile", "profiles")...)
	if err != nil {
		return nil, err
	}
	merge(user, at[settings](user, "profiles", at[string](user, "profile")))
	user["model_providers"] = only(at[settings](user, "model_providers"), at[string](user, "model_provider"))
	return only(user, keys...), nil
}

func codexLogin(ctx context.Context, l *launch, env []string) error {
	name := cmp.Or(at[string](l.config, "model_provider"), "openai")
	provider := at[settings](l.config, "model_providers", name)
	l.passEnv(env, "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_OSS_*")
	for _, variable := range append(slices.Collect(maps.Values(at[settings](provider, "env_http_headers"))), provider["env_key"]) {
		if variable, ok := variable.(string); ok {
			l.passEnv(env, variable)
			l.agent.keepSecret(l.getenv(variable))
		}
	}
	if strings.HasPrefix(name, "amazon-bedrock") {
		l.carryAWS(ctx, env)
	}
	if l.hasAny("CODEX_API_KEY", "CODEX_ACCESS_TOKEN", at[string](provider, "env_key")) {
		return nil
	}
	lent, err := l.lend(codexPath("auth.json"), ".codex/auth.json")
	if err != nil || name != "openai" || lent != nil {
		return err
	}
	// Codex ignores OpenAI's usual variables, which a user would expect to work.
	key := lookup(append(env, l.Env...), "OPENAI_API_KEY")
	if key == "" {
		l.noLogin = "codex has no auth.json and no key (a login in the system's keyring cannot be lent)"
		return nil
	}
	l.setenv("CODEX_API_KEY", key)
	if url := lookup(env, "OPENAI_BASE_URL"); url != "" && l.config["openai_base_url"] == nil {
		l.config["openai_base_url"] = url
	}
	return nil
}

func logCodexErrors(l *launch) {
	if l.getenv("RUST_LOG") == "" {
		// The commands that it runs must not inherit the variable.
		l.setenv("RUST_LOG", codexLogFilter)
		l.config["shell_environment_policy"] = settings{"exclude": []string{"RUST_LOG"}}
	}
}

func startCodex(l *launch) error {
	l.command.Args = []string{"codex", "exec", "--json", "--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check"}
	l.addOption("--model", l.Model)
	if l.System != "" {
		l.config["developer_instructions"] = l.System
	}
	logCodexErrors(l)
	l.config["mcp_servers"] = l.mcpSettings(func(url string) settings { return settings{"url": url, "required": true} })
	return nil
}
