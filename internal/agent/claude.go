package agent

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/bench/bench/internal/fault"
)

func claude() *Agent {
	c := cli{start: startClaude, observe: observeClaude}
	return &Agent{
		Name: "claude", Program: "claude", Install: "npm install -g @anthropic-ai/claude-code",
		Login: "run 'claude auth login', or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN",
		// Not .claude/rules, from where an import such as @docs/style.md finds nothing.
		SkillsDir: ".claude/skills", RulesFile: "CLAUDE.md", RulesFallback: "AGENTS.md",
		ReportsCost: true, profile: claudeProfile, check: checkCLI, run: c.run,
	}
}

func claudeProfile(ctx context.Context, l *launch) error {
	user, err := readSettings(userPath("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
		"env", "apiKeyHelper", "model", "modelOverrides", "effortLevel", "alwaysThinkingEnabled")
	if err != nil {
		return err
	}
	env := os.Environ()
	for _, name := range slices.Sorted(maps.Keys(at[settings](user, "env"))) {
		env = append(env, name+"="+fmt.Sprint(at[any](user, "env", name)))
	}
	delete(user, "env")
	l.config, l.configFile = user, ".claude/settings.json"
	// Skills and plugins also come down from the user's account.
	merge(l.config, settings{"syncClaudeAiSkills": false, "syncClaudeAiPlugins": false, "claudeMdExcludes": rulesAbove(l.Box.Work)})
	l.setenv("ENABLE_CLAUDEAI_MCP_SERVERS", "false")
	l.setenv("DISABLE_AUTOUPDATER", "1")
	l.setenv("IS_SANDBOX", "1") // without it, root may not skip permissions
	claudeVariables(l, env)
	return claudeLogin(ctx, l, env)
}

// rulesAbove lists the rules files that Claude Code would take from the
// folders above the workspace, which it reads past the root of a repository.
func rulesAbove(work string) (patterns []string) {
	for dir := work; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		for _, name := range []string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/**"} {
			patterns = append(patterns, path.Join(dir, name))
		}
	}
	return patterns
}

func claudeVariables(l *launch, env []string) {
	l.passEnv(env, "ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_SKIP_*_AUTH", "VERTEX_REGION_*",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
		"CLAUDE_CODE_USE_ANTHROPIC_*", "CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_MAX_*_TOKENS",
		"MAX_THINKING_TOKENS", "API_TIMEOUT_MS", "CLAUDE_CODE_MAX_RETRIES", "CLAUDE_CODE_EXTRA_BODY", "DISABLE_PROMPT_CACHING*",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY",
		"DISABLE_ERROR_REPORTING", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
}

// claudeLogin lends the one login that Claude Code would choose.
func claudeLogin(ctx context.Context, l *launch, env []string) error {
	uses := func(provider string) bool {
		return !slices.Contains([]string{"", "0", "false"}, l.getenv("CLAUDE_CODE_USE_"+provider))
	}
	if helper := at[string](l.config, "apiKeyHelper"); helper != "" {
		// The helper needs the user's files, so it runs outside.
		key, err := onHost(ctx, env, "sh", "-c", helper)
		if err != nil {
			return fault.Environment("the apiKeyHelper in Claude Code's settings failed: %w", err)
		}
		l.setenv("HELPER_API_KEY", key)
		l.config["apiKeyHelper"] = "printenv HELPER_API_KEY"
	}
	switch {
	case uses("BEDROCK"), uses("MANTLE"), uses("ANTHROPIC_AWS"):
		l.carryAWS(ctx, env)
	case uses("VERTEX"), uses("ANTHROPIC_GOOGLE_CLOUD"):
		return l.carryGoogleCloud(env)
	case !uses("FOUNDRY") && !l.hasAny("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "HELPER_API_KEY"):
		return claudeStoredLogin(ctx, l)
	}
	return nil
}

func claudeStoredLogin(ctx context.Context, l *launch) error {
	// This file is rewritten all the time, and may be caught half done.
	if account, _ := readSettings(userPath("CLAUDE_CONFIG_DIR", "", ".claude.json"), "primaryApiKey", "oauthAccount"); len(account) > 0 {
		if err := l.writeSettings(".claude.json", account); err != nil {
			return err
		}
	}
	lent, err := l.lend(userPath("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"), ".claude/.credentials.json", "claudeAiOauth")
	if runtime.GOOS == "darwin" && lent == nil && os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		// Only the access token is taken, so no run can spend the keychain's refresh token.
		stored, _ := onHost(ctx, nil, "security", "find-generic-password", "-s", "Claude Code-credentials", "-w")
		if token := gjson.Get(stored, "claudeAiOauth.accessToken").Str; token != "" {
			l.setenv("CLAUDE_CODE_OAUTH_TOKEN", token)
		}
	}
	return err
}

func startClaude(l *launch) error {
	l.command.Args = []string{"claude", "-p", "--output-format", "stream-json", "--verbose",
		"--dangerously-skip-permissions", "--strict-mcp-config"}
	l.addOption("--model", l.Model)
	if l.System != "" {
		l.addOption("--append-system-prompt-file", l.home(".claude/system.md"))
		if err := l.write(".claude/system.md", []byte(l.System), 0o600); err != nil {
			return err
		}
	}
	if len(l.MCP) == 0 {
		return nil
	}
	l.addOption("--mcp-config", l.home(mcpFile))
	return l.writeMCPFile()
}
