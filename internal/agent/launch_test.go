package agent_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/agents"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
)

// A machine is a user's computer with nothing on it but the system's programs.
type machine struct {
	t       *testing.T
	home    string
	sandbox *sandbox.Sandbox
}

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, home: t.TempDir()}
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); name != "" && name != "TMPDIR" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", m.home)
	t.Setenv("PATH", filepath.Join(m.home, "bin")+":/usr/bin:/bin")
	m.put("bin/.keep", "")
	var err error
	if m.sandbox, err = sandbox.Open(t.Context(), sandbox.Options{Kind: "none"}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { same(t, "closing", m.sandbox.Close(), nil) })
	return m
}

// put writes a file in the user's home, and returns its path.
func (m *machine) put(name, text string) string {
	file := filepath.Join(m.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o700)); err != nil {
		m.t.Fatal(err)
	}
	return file
}

// install makes a shell script stand in for an agent's program.
func (m *machine) install(name, script string) *agent.Agent {
	m.put("bin/"+name, "#!/bin/sh\n"+script+"\n")
	a, err := agents.Lookup(name, "")
	if err != nil {
		m.t.Fatal(err)
	}
	return a
}

// run returns what was observed of a run, and its stdout. It may be called
// from any goroutine.
func (m *machine) run(ctx context.Context, a *agent.Agent, s agent.Session) (record.Observed, string) {
	var errs [4]error
	s.Box, errs[0] = m.sandbox.Scratch()
	s.Stdout, errs[1] = os.CreateTemp(m.home, "stdout")
	s.Stderr, errs[2] = os.CreateTemp(m.home, "stderr")
	var o record.Observed
	if errors.Join(errs[:]...) == nil {
		defer func() { same(m.t, "closing", errors.Join(s.Box.Close(), s.Stdout.Close(), s.Stderr.Close()), nil) }()
		o, errs[3] = a.Run(ctx, s)
	}
	if err := errors.Join(errs[:]...); err != nil {
		m.t.Error(err)
		return o, ""
	}
	out, _ := io.ReadAll(io.NewSectionReader(s.Stdout, 0, 1<<30))
	return o, string(out)
}

// Whatever starts with "kept" must reach the program, and whatever starts with
// "private" must not. What is a "kept-secret" must be among the secrets.
var profileCases = []struct {
	name, agent, model string
	env, files         map[string]string
}{
	{"claude with a subscription", "claude", "", map[string]string{"AWS_SECRET_ACCESS_KEY": "private1", "OPENAI_API_KEY": "private2"}, map[string]string{
		".claude/.credentials.json": `{"claudeAiOauth": {"accessToken": "kept-secret1", "refreshToken": "kept-secret2"}, "mcpOAuth": {"x": "private3"}}`,
		".claude/settings.json":     "\ufeff" + `{"model": "kept1", "outputStyle": "private4", "enabledPlugins": {"private5": true}}`,
		".claude.json":              `{"primaryApiKey": "kept-secret3", "projects": {"private6": {}}}`,
	}},
	{"claude behind a gateway", "claude", "", map[string]string{"CLAUDE_CONFIG_DIR": "$HOME/work", "ANTHROPIC_CUSTOM_HEADERS": "X-Key: kept-secret1"}, map[string]string{
		"work/settings.json":     `{"apiKeyHelper": "cat ~/key", "env": {"ANTHROPIC_BASE_URL": "https://kept1", "GITHUB_TOKEN": "private1"}}`,
		"key":                    "kept-secret2\n",
		"work/.credentials.json": `{"claudeAiOauth": {"accessToken": "private3"}}`,
		".claude/settings.json":  `{"model": "private2"}`,
	}},
	{"claude on Bedrock", "claude", "", map[string]string{"CLAUDE_CODE_USE_BEDROCK": "1"}, map[string]string{
		"bin/aws":          "#!/bin/sh\n[ $2 = get ] && echo kept1 || printf 'AWS_ACCESS_KEY_ID=%s\\nAWS_SECRET_ACCESS_KEY=%s\\n' kept-secret1 kept-secret2",
		".aws/credentials": "private1",
	}},
	{"claude on Vertex", "claude", "", map[string]string{"CLAUDE_CODE_USE_VERTEX": "1", "CLOUD_ML_REGION": "kept1"}, map[string]string{
		".config/gcloud/application_default_credentials.json": `{"refresh_token": "kept-secret1", "client_secret": "kept-secret2"}`,
		".config/gcloud/access_tokens.db":                     "private1",
	}},
	{"codex with a profile", "codex", "", map[string]string{"A_KEY": "private1", "B": "kept-secret1", "OPENAI_API_KEY": "private2"}, map[string]string{
		".codex/config.toml": `model = "private3"
			model_provider = "a"
			profile = "work"
			notify = ["private4"]
			profiles.work = {model = "kept1", model_provider = "b", developer_instructions = "private5"}
			model_providers.a = {env_key = "A_KEY"}
			model_providers.b = {env_key = "B", stream_max_retries = 3, http_headers = {Authorization = "Bearer kept-secret2"}}`,
	}},
	{"codex with OpenAI's variables", "codex", "", map[string]string{"OPENAI_API_KEY": "kept-secret1", "OPENAI_BASE_URL": "https://kept1"}, nil},
	{"gemini with a Google account", "gemini", "", nil, map[string]string{
		".gemini/settings.json":    `{"security": {"auth": {"selectedType": "oauth-personal"}}, "context": {"fileName": "private1"}}`,
		".gemini/oauth_creds.json": `{"access_token": "kept-secret1", "refresh_token": "kept-secret2"}`,
		".env":                     "export GOOGLE_CLOUD_PROJECT='kept1'\r\nnot a line!\r\nDATABASE=private2\r\n",
	}},
	{"opencode with a provider of its own", "opencode", "mine/m", map[string]string{"URL": "kept1", "OPENAI_API_KEY": "private1"}, map[string]string{
		".config/opencode/opencode.json": `{"provider": {"mine": {"options": {"baseURL": "{env:URL}", "apiKey": "{file:~/key}"}},
			"other": {"options": {"apiKey": "private2"}}}, "plugin": ["private3"], "instructions": ["private4"]}`,
		"key":                             "kept-secret1\n",
		".local/share/opencode/auth.json": `{"mine": {"type": "oauth", "access": "kept-secret2", "refresh": "kept-secret3"}, "other": {"key": "private5"}}`,
	}},
}

func TestOnlyLoginAndProviderAreCarried(t *testing.T) {
	marks := regexp.MustCompile(`(kept|kept-secret|private)\d`)
	for _, c := range profileCases {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			for name, value := range c.env {
				t.Setenv(name, os.ExpandEnv(value))
			}
			for name, text := range c.files {
				m.put(name, text)
			}
			a := m.install(c.agent, `env; find "$HOME" -type f -exec cat {} +`)
			_, seen := m.run(t.Context(), a, agent.Session{Model: c.model})
			for _, mark := range marks.FindAllString(fmt.Sprint(c.env, c.files), -1) {
				same(t, mark+" is seen", strings.Contains(seen, mark), strings.HasPrefix(mark, "kept"))
				same(t, mark+" is a secret", slices.Contains(a.Secrets(), mark), strings.Contains(mark, "secret"))
			}
		})
	}
}

func TestSystemTextIsNoSecret(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CODEX_API_KEY", "the-key")
	a := m.install("codex", "")
	m.run(t.Context(), a, agent.Session{System: "See https://example.com/1, or write to a@example.com."})
	same(t, "secrets", a.Secrets(), []string{"the-key"})
}

func TestBadSettingsAreNamedBeforeAnyRun(t *testing.T) {
	m := newMachine(t)
	file := m.put(".codex/config.toml", "model = \n")
	if _, err := m.install("codex", "").Check(t.Context(), m.sandbox, ""); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("got %v", err)
	}
}

func TestCodexUsageLimitIsAWait(t *testing.T) {
	m := newMachine(t)
	t.Setenv("CODEX_API_KEY", "dummy-key")
	reset := time.Now().Add(5 * time.Minute).Format("Jan 2th, 2006 3:04 PM")
	a := m.install("codex", `echo '{"type":"turn.failed","error":{"message":"You have hit your usage limit. Try again at `+reset+`."}}'; exit 1`)
	o, _ := m.run(t.Context(), a, agent.Session{})
	if o.Stop == nil || o.Stop.Cause != record.CauseQuota || o.Stop.RetryAfter < 240 || o.Stop.RetryAfter > 360 {
		t.Errorf("got %+v, want a wait of five to six minutes", o.Stop)
	}
}

func TestFailuresThatOnlyStderrTells(t *testing.T) {
	for _, c := range []struct {
		agent, script string
		want          record.Cause
	}{
		{"claude", `echo "error: unknown option '--x'" >&2; exit 1`, record.CauseSetup},
		{"claude", `echo '` + claudeSays + `'; kill -9 $$`, record.CauseCrash},
		{"claude", `echo '` + claudeSuccess + `'; echo 'Invalid API key' >&2; exit 1`, ""},
		{"gemini", `echo 'Loaded cached credentials.' >&2; exit 1`, record.CauseCrash},
		{"claude", `echo 'FileNotFoundError: notes.txt' >&2; exit 1`, record.CauseCrash},
		{"claude", `echo 'Error: getaddrinfo ENOTFOUND api.invalid' >&2; exit 1`, record.CauseNetwork},
		{"codex", `echo 'Error: workspace routing discovery failed' >&2; exit 1`, record.CauseNetwork},
		{"gemini", `echo 'This client is no longer supported for Gemini Code Assist for individuals.' >&2; exit 1`, record.CauseLogin},
		{"gemini", `exit 41`, record.CauseLogin},
		{"gemini", `echo '{"type":"result","status":"error","stats":{},"error":{"message":"No."}}'; exit 173`, record.CauseRateLimit},
		{"gemini", `echo 'Attempt 1 failed with status 503. Retrying with backoff...' >&2; sleep 60`, record.CauseNetwork},
		{"opencode", `echo 'message="stream error" error.error="AI_APICallError: Too Many Requests"' >&2; sleep 60`, record.CauseRateLimit},
		{"opencode", `[ $1 = run ] || exit; echo 'message="stream error" error.error="Overloaded"' >&2; sleep 0.1; ` +
			`echo '{"type":"step_start","part":{}}'; sleep 60`, ""},
	} {
		t.Run(c.agent+" "+string(c.want), func(t *testing.T) {
			m := newMachine(t)
			t.Setenv("CODEX_API_KEY", "dummy-key")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			// In place of sleeping, the program asks to be cut off.
			sleeping := filepath.Join(m.home, "sleeping")
			go func() {
				for _, err := os.Stat(sleeping); err != nil && ctx.Err() == nil; _, err = os.Stat(sleeping) {
					time.Sleep(10 * time.Millisecond)
				}
				cancel()
			}()
			o, _ := m.run(ctx, m.install(c.agent, strings.Replace(c.script, "sleep 60", "touch '"+sleeping+"'; sleep 60", 1)), agent.Session{})
			same(t, "cause", cmp.Or(o.Stop, &record.Stop{}).Cause, c.want)
		})
	}
}
