//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/scripted"
	"github.com/bench/bench/internal/testenv"
)

func wantKey(t *testing.T, server *scripted.Server, key string) {
	t.Helper()
	for _, e := range server.Exchanges() {
		if e.Request.Key != key {
			t.Errorf("a request had the key %q, want %q", e.Request.Key, key)
		}
	}
}

func TestClaudeLogins(t *testing.T) {
	testenv.Need(t, "claude", "bwrap")
	for name, files := range map[string]map[string]string{
		"subscription": {".claude/.credentials.json": `{"claudeAiOauth": {"accessToken": "` + scripted.Key +
			`", "refreshToken": "dummy-refresh", "expiresAt": 9000000000000, "scopes": ["user:inference"]}}`},
		"console": {".claude.json": `{"primaryApiKey": "` + scripted.Key + `"}`},
		"helper":  {".claude/settings.json": `{"apiKeyHelper": "cat ~/key"}`, "key": scripted.Key},
	} {
		t.Run(name, func(t *testing.T) {
			server, u := scripted.Start(t, scripted.Steps()), newGreetUser(t)
			u.env = append(u.env, "ANTHROPIC_BASE_URL="+server.URL)
			for name, text := range files {
				u.write(filepath.Join(u.home, name), text)
			}
			u.compare("claude", "./greet-guide")
			wantKey(t, server, scripted.Key)
		})
	}
}

// dummyJWT is an unsigned token that ends at the given time.
func dummyJWT(end time.Time) string {
	claims := fmt.Sprintf(`{"exp": %d, "https://api.openai.com/auth": {"chatgpt_account_id": "account"}}`, end.Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".dummy"
}

// Codex is the one CLI whose token server can be replaced.
func TestCodexRefreshLeavesTheUserLoggedIn(t *testing.T) {
	testenv.Need(t, "codex", "bwrap")
	expired, fresh := dummyJWT(time.Now().Add(-time.Hour)), dummyJWT(time.Now().Add(time.Hour))
	var refreshes atomic.Int32
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); refreshes.Add(1) > 1 || !strings.Contains(string(body), "refresh-first") {
			http.Error(w, `{"error": {"code": "refresh_token_reused"}}`, http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"id_token": %[1]q, "access_token": %[1]q, "refresh_token": "refresh-second"}`, fresh)
	}))
	t.Cleanup(tokens.Close)
	server := scripted.Start(t, scripted.Steps(scripted.Do(scripted.Shell("cat ~/.codex/auth.json"))))

	u := newGreetUser(t)
	login := filepath.Join(u.home, ".codex", "auth.json")
	u.write(login, fmt.Sprintf(`{"auth_mode": "chatgpt", "last_refresh": "2020-01-01T00:00:00Z",
		"tokens": {"id_token": %[1]q, "access_token": %[1]q, "refresh_token": "refresh-first", "account_id": "account"}}`, expired))
	u.write(filepath.Join(u.home, ".codex", "config.toml"), fmt.Sprintf(`model_provider = "local"
		chatgpt_base_url = "%[1]s"
		model_providers.local = {name = "Local", base_url = "%[1]s/v1", requires_openai_auth = true}`, server.URL))
	plain, guided := u.compare("codex", "./greet-guide", "--env", "CODEX_REFRESH_TOKEN_URL_OVERRIDE="+tokens.URL)

	wantKey(t, server, fresh)
	if kept, _ := os.ReadFile(login); refreshes.Load() != 1 || !strings.Contains(string(kept), "refresh-second") {
		t.Errorf("after %d refreshes the user has %s", refreshes.Load(), kept)
	}
	if text := u.runFile(plain, resultdir.TranscriptFile) + u.runFile(guided, resultdir.TranscriptFile); strings.Contains(text, "refresh-second") ||
		!strings.Contains(text, "refresh_token") {
		t.Errorf("the new token is not blanked:\n%s", text)
	}
}
