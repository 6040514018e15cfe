//go:build unix

package claude

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/testenv"
)

// fakeSecurity stands in for the program of macOS. Its items are the files keychain/ACCOUNT/SERVICE.
const fakeSecurity = `#!/bin/sh
[ "$1 $2 $4 $6" = "find-generic-password -a -s -w" ] && cat "$HOME/keychain/$3/$5" || exit 44`

func storedLogin(token string, left time.Duration) string {
	return fmt.Sprintf(`{"claudeAiOauth": {"accessToken": %q, "refreshToken": "dummy-refresh", "expiresAt": %d,
		"subscriptionType": "max", "rateLimitTier": "tier-20x"}}`, token, time.Now().Add(left).UnixMilli())
}

func TestKeychain(t *testing.T) {
	const (
		item, file = "keychain/ada/Claude Code-credentials", ".claude/.credentials.json"
		passed     = "CLAUDE_CODE_OAUTH_TOKEN=dummy-good CLAUDE_CODE_SUBSCRIPTION_TYPE=max CLAUDE_CODE_RATE_LIMIT_TIER=tier-20x"
	)
	good, other := storedLogin("dummy-good", time.Hour), storedLogin("dummy-other", time.Hour)
	for name, c := range map[string]struct {
		files           testenv.Files
		user, configDir string
		env, inHome     string // the run's variables, and a secret in its files
		expired         bool
	}{
		"a subscription keeps its plan": {files: testenv.Files{item: good}, env: passed},
		"it beats a stale file":         {files: testenv.Files{item: good, file: other}, env: passed},
		"printed in hexadecimal":        {files: testenv.Files{item: hex.EncodeToString([]byte(good))}, env: passed},
		"expired":                       {files: testenv.Files{item: storedLogin("dummy-old", -time.Hour)}, expired: true},
		"about to expire":               {files: testenv.Files{item: storedLogin("dummy-old", time.Minute)}, expired: true},
		"another configuration folder":  {files: testenv.Files{item: other, item + "-1bc3ca02": good}, configDir: "/nowhere/work", env: passed},
		"an unusual user name": {
			files: testenv.Files{"keychain/claude-code-user/Claude Code-credentials": good}, user: "ada@example.com", env: passed,
		},
		"a Console key":         {files: testenv.Files{"keychain/ada/Claude Code": "dummy-key", file: other}, inHome: `"primaryApiKey":"dummy-key"`},
		"only MCP tokens in it": {files: testenv.Files{item: `{"mcpOAuth": {}}`, file: good}, inHome: "dummy-good"},
		"locked, or not used":   {files: testenv.Files{file: good}, inHome: "dummy-good"},
	} {
		t.Run(name, func(t *testing.T) {
			home := testenv.NewUser(t)
			c.files["bin/security"] = fakeSecurity
			c.files.WriteIn(t, home)
			t.Setenv("PATH", filepath.Join(home, "bin")+":/usr/bin:/bin")
			t.Setenv("USER", cmp.Or(c.user, "ada"))
			t.Setenv("CLAUDE_CONFIG_DIR", c.configDir)
			l := newLaunch(t)
			if err := shareStoredLogin(t.Context(), l, true); err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(l.Command.Env, " "); got != c.env {
				t.Errorf("variables: got %q, want %q", got, c.env)
			}
			if c.env != "" && !slices.Equal(l.Account.Secrets(), []string{"dummy-good"}) {
				t.Errorf("secrets: %q", l.Account.Secrets())
			}
			if strings.Contains(l.NoLogin, "expired") != c.expired {
				t.Errorf("NoLogin: %q", l.NoLogin)
			}
			got := readIn(l, ".claude.json") + readIn(l, file)
			if !strings.Contains(got, c.inHome) || strings.Contains(got, "dummy-other") || c.inHome == "" && got != "" {
				t.Errorf("the run's files hold %q, want %q", got, c.inHome)
			}
		})
	}
}

func TestTemporaryFilesStayInTheRun(t *testing.T) {
	testenv.NewUser(t)
	l := newLaunch(t)
	l.Env = []string{"ANTHROPIC_API_KEY=dummy-key"}
	if err := profile(t.Context(), l); err != nil {
		t.Fatal(err)
	}
	if got, want := l.Getenv("CLAUDE_CODE_TMPDIR"), filepath.Join(filepath.Dir(l.Box.Home), "tmp"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func newLaunch(t *testing.T) *cli.Launch {
	sb, err := sandbox.Open(t.Context(), sandbox.Options{Kind: "none"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sb.Close() })
	box, err := sb.Scratch()
	if err != nil {
		t.Fatal(err)
	}
	return cli.NewLaunch(&cli.Account{}, agent.Session{Box: box})
}

func readIn(l *cli.Launch, name string) string {
	file, err := l.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(file)
	return string(data)
}
