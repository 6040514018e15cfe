package claude

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"os/user"
	"regexp"
	"time"

	"github.com/bench/bench/internal/agent/cli"
)

// renewBefore is how long before a token expires Claude Code renews it.
const renewBefore = 5 * time.Minute

// A subscription is the part of a stored login that a run needs.
type subscription struct {
	AccessToken   string  `json:"accessToken"`
	ExpiresAt     float64 `json:"expiresAt"` // in Unix milliseconds; 0 if it does not expire
	Type          string  `json:"subscriptionType"`
	RateLimitTier string  `json:"rateLimitTier"`
}

// passKeychainSubscription gives the run the subscription in the Keychain of macOS, and
// reports whether there is one. Only the access token is taken, so that no run can spend
// the refresh token, whose successor bench could not store.
func passKeychainSubscription(ctx context.Context, l *cli.Launch) bool {
	var stored struct {
		Login subscription `json:"claudeAiOauth"`
	}
	if json.Unmarshal([]byte(readKeychain(ctx, "Claude Code-credentials")), &stored) != nil || stored.Login.AccessToken == "" {
		return false
	}
	s := stored.Login
	if s.ExpiresAt > 0 && time.Until(time.UnixMilli(int64(s.ExpiresAt))) < renewBefore {
		l.NoLogin = "its login in the Keychain has expired or is about to; send it one prompt to renew that, " +
			"or set CLAUDE_CODE_OAUTH_TOKEN to a lasting token from 'claude setup-token'"
		return true
	}
	l.Setenv("CLAUDE_CODE_OAUTH_TOKEN", s.AccessToken)
	// Claude Code chooses its default model by the plan, which the token alone does not tell.
	l.PassEnv([]string{"CLAUDE_CODE_SUBSCRIPTION_TYPE=" + s.Type, "CLAUDE_CODE_RATE_LIMIT_TIER=" + s.RateLimitTier}, "*")
	return true
}

// readKeychain returns one of Claude Code's items, or "" if it is missing or the Keychain is locked.
func readKeychain(ctx context.Context, service string) string {
	// Each configuration folder has items of its own, named after a hash of its path.
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		sum := sha256.Sum256([]byte(dir))
		service += "-" + hex.EncodeToString(sum[:4])
	}
	item, err := cli.RunOnHost(ctx, nil, "security", "find-generic-password", "-a", keychainAccount(), "-s", service, "-w")
	if err != nil {
		return ""
	}
	// The security program prints an item in hexadecimal unless all of it is printable ASCII.
	if data, err := hex.DecodeString(item); err == nil {
		return string(data)
	}
	return item
}

// keychainAccount returns the account under which Claude Code files its items. Another
// account can have an item of the same name, with only the tokens of MCP servers.
func keychainAccount() string {
	name := os.Getenv("USER")
	if current, err := user.Current(); err == nil {
		name = cmp.Or(name, current.Username)
	}
	if plain, _ := regexp.MatchString(`^[\w.-]+$`, name); !plain {
		return "claude-code-user"
	}
	return name
}
