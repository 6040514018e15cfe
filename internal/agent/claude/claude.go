// Package claude runs Claude Code.
//
// Its stream gives rounds, tokens, cost, tool calls and the list of skills exactly. It is
// the only CLI that shows the tool calls of subagents. A request that compacts the
// conversation is not counted as a round.
//
// The tokens are in the final result event. For a run that is cut off before it, they come
// from Claude Code's log, and are marked as inferred because the log lacks requests
// outside the conversation.
//
// Over ACP, the rounds and the model come from that log. The adapter claude-agent-acp
// gives each model's tokens, which are exact. Zed's older adapter leaves out subagents, so
// there the tokens come from the log too.
package claude

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/fault"
)

// CLI describes how to set up, start and observe the program.
func CLI() cli.Program {
	return cli.Program{
		Agent: agent.Agent{
			Name: "claude", Program: "claude", Install: "npm install -g @anthropic-ai/claude-code",
			Login: "run 'claude auth login', or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN",
			// Rules go in CLAUDE.md and not in .claude/rules, where an import such as
			// @docs/style.md would find nothing.
			SkillsDir: ".claude/skills", RulesFile: "CLAUDE.md", RulesFallback: "AGENTS.md",
			ReportsCost: func(string) bool { return true },
		},
		Profile: profile, Start: start, Observe: observe,
		ACP: cli.Adapter{Start: startACP, Observe: observeACP, SessionMeta: reportRetries},
	}
}

func profile(ctx context.Context, l *cli.Launch) error {
	user, err := cli.ReadSettings(cli.UserPath("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
		"env", "apiKeyHelper", "model", "modelOverrides", "effortLevel", "alwaysThinkingEnabled")
	if err != nil {
		return err
	}
	env := os.Environ()
	for _, name := range slices.Sorted(maps.Keys(cli.Get[cli.Settings](user, "env"))) {
		env = append(env, name+"="+fmt.Sprint(cli.Get[any](user, "env", name)))
	}
	delete(user, "env")
	l.Config, l.ConfigFile = user, ".claude/settings.json"
	// Claude Code would also download the skills and plugins of the user's account.
	cli.Merge(l.Config, cli.Settings{"syncClaudeAiSkills": false, "syncClaudeAiPlugins": false, "claudeMdExcludes": rulesAbove(l.Box.Work)})
	l.Setenv("ENABLE_CLAUDEAI_MCP_SERVERS", "false")
	l.Setenv("DISABLE_AUTOUPDATER", "1")
	l.Setenv("IS_SANDBOX", "1")               // without it, root may not skip permissions
	l.Setenv("CLAUDE_CODE_TMPDIR", l.Box.Tmp) // on macOS it ignores TMPDIR, and the sandbox forbids /tmp
	passVariables(l, env)
	return passLogin(ctx, l, env)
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

func passVariables(l *cli.Launch, env []string) {
	l.PassEnv(env, "ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_SKIP_*_AUTH", "VERTEX_REGION_*",
		"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
		"CLAUDE_CODE_USE_ANTHROPIC_*", "CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_MAX_*_TOKENS",
		"MAX_THINKING_TOKENS", "API_TIMEOUT_MS", "CLAUDE_CODE_MAX_RETRIES", "CLAUDE_CODE_EXTRA_BODY", "DISABLE_PROMPT_CACHING*",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY",
		"DISABLE_ERROR_REPORTING", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
}

// passLogin gives the run the one login that Claude Code would choose on the user's machine.
func passLogin(ctx context.Context, l *cli.Launch, env []string) error {
	uses := func(provider string) bool {
		return !slices.Contains([]string{"", "0", "false"}, l.Getenv("CLAUDE_CODE_USE_"+provider))
	}
	if helper := cli.Get[string](l.Config, "apiKeyHelper"); helper != "" {
		// The helper needs the user's files, so it runs outside.
		key, err := cli.RunOnHost(ctx, env, "sh", "-c", helper)
		if err != nil {
			return fault.Environment("the apiKeyHelper in Claude Code's settings failed: %w", err)
		}
		l.Setenv("HELPER_API_KEY", key)
		l.Config["apiKeyHelper"] = "printenv HELPER_API_KEY"
	}
	switch {
	case uses("BEDROCK"), uses("MANTLE"), uses("ANTHROPIC_AWS"):
		l.PassAWS(ctx, env)
	case uses("VERTEX"), uses("ANTHROPIC_GOOGLE_CLOUD"):
		return l.PassGoogleCloud(env)
	case !uses("FOUNDRY") && !l.HasAnyEnv("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "HELPER_API_KEY"):
		return shareStoredLogin(ctx, l, runtime.GOOS == "darwin")
	}
	return nil
}

// shareStoredLogin passes on what 'claude auth login' stored. Where there is a Keychain,
// Claude Code prefers it to the file, which may be left from an earlier login.
func shareStoredLogin(ctx context.Context, l *cli.Launch, hasKeychain bool) error {
	// Claude Code rewrites this file often, so a read may find it half written. That is no
	// error.
	account := cli.Settings{}
	stored, _ := cli.ReadSettings(cli.UserPath("CLAUDE_CONFIG_DIR", "", ".claude.json"), "primaryApiKey", "oauthAccount")
	maps.Copy(account, stored)
	found := hasKeychain && passKeychainSubscription(ctx, l)
	if hasKeychain && !found {
		// A login to a Console account stores an API key instead.
		if key := readKeychain(ctx, "Claude Code"); key != "" {
			account["primaryApiKey"], found = key, true
		}
	}
	if len(account) > 0 {
		if err := l.WriteSettings(".claude.json", account); err != nil {
			return err
		}
	}
	if found {
		return nil
	}
	_, err := l.ShareLogin(cli.UserPath("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"), ".claude/.credentials.json", "claudeAiOauth")
	return err
}

func start(l *cli.Launch) error {
	l.Command.Args = []string{"claude", "-p", "--output-format", "stream-json", "--verbose",
		"--dangerously-skip-permissions", "--strict-mcp-config"}
	l.AddOption("--model", l.Model)
	if l.System != "" {
		l.AddOption("--append-system-prompt-file", l.HomePath(".claude/system.md"))
		if err := l.WriteFile(".claude/system.md", []byte(l.System), 0o600); err != nil {
			return err
		}
	}
	if len(l.MCP) == 0 {
		return nil
	}
	l.AddOption("--mcp-config", l.HomePath(cli.MCPFile))
	return l.WriteMCPFile()
}
