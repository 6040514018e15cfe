package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bench/bench/internal/agent"
)

const claudeLoginFile = ".claude/.credentials.json"

// claudeLoginOf is a user's file, laid out as no encoder would.
func claudeLoginOf(token string, expires int64) string {
	return fmt.Sprintf(`{"mcpOAuth": {"x": 1},   "claudeAiOauth": {"refreshToken": "refresh-%[1]s", "accessToken": "access-%[1]s", "expiresAt": %d, "plan": "pro"}}`,
		token, expires)
}

const farFuture = 9e12

func writesLogin(text string) string { return "echo '" + text + "' > ~/" + claudeLoginFile }

func TestWhatIsWrittenBack(t *testing.T) {
	old, renewed, users := claudeLoginOf("old", 1), claudeLoginOf("new", farFuture), claudeLoginOf("users", farFuture)
	for name, c := range map[string]struct{ script, want string }{
		"a refresh":                     {writesLogin(renewed), renewed},
		"a refresh, and then a crash":   {writesLogin(renewed) + "; kill -9 $$", renewed},
		"only the tokens":               {writesLogin(strings.NewReplacer("pro", "max", `"x"`, `"y"`).Replace(renewed)), renewed},
		"not a failed refresh":          {writesLogin(strings.Replace(renewed, "refresh-new", "", 1)), old},
		"not a logout":                  {"rm ~/" + claudeLoginFile, old},
		"not half a file":               {writesLogin(renewed[:60]), old},
		"not a link":                    {`ln -sf "$USERS.other" ~/` + claudeLoginFile, old},
		"not a pipe":                    {"rm ~/" + claudeLoginFile + "; mkfifo ~/" + claudeLoginFile, old},
		"not over the user's own login": {"printf %s '" + users + `' > "$USERS"; ` + writesLogin(renewed), users},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			file := m.put(claudeLoginFile, old)
			m.put(claudeLoginFile+".other", renewed)
			a := m.install("claude", c.script)
			m.run(t.Context(), a, agent.Session{Env: []string{"USERS=" + file}})
			same(t, "the user's login", readText(t, file), c.want)
			backup, _ := os.ReadFile(file + ".before-bench")
			same(t, "the backup is the old login", string(backup) == old, c.want == renewed)
			if c.want == renewed && !slices.Contains(a.Secrets(), "refresh-new") {
				t.Errorf("the new token is not among the secrets %q", a.Secrets())
			}
		})
	}
}

func TestBackupIsPrivateAndFromBeforeTheRun(t *testing.T) {
	m := newMachine(t)
	old, last := claudeLoginOf("old", 1), claudeLoginOf("second", farFuture)
	file := m.put(claudeLoginFile, old)
	wait := "; for i in $(seq 100); do grep -q refresh-first '" + file + "' && break; sleep 0.1; done; sleep 0.1; "
	m.run(t.Context(), m.install("claude", writesLogin(claudeLoginOf("first", farFuture))+wait+writesLogin(last)), agent.Session{})
	same(t, "the user's login", readText(t, file), last)
	same(t, "the backup", readText(t, file+".before-bench"), old)
	if info, err := os.Stat(file + ".before-bench"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is not private: %v, %v", info, err)
	}
}

func TestGeminiKeyBeatsALeftoverGoogleLogin(t *testing.T) {
	for _, c := range []struct{ selected, useLogin, want string }{
		{"oauth-personal", "", "gemini-api-key"},
		{"oauth-personal", "true", "oauth-personal"},
		{"vertex-ai", "", "vertex-ai"},
	} {
		m := newMachine(t)
		t.Setenv("GEMINI_API_KEY", "dummy-key")
		t.Setenv("GOOGLE_GENAI_USE_GCA", c.useLogin)
		m.put(".gemini/settings.json", `{"security": {"auth": {"selectedType": "`+c.selected+`"}}}`)
		_, settings := m.run(t.Context(), m.install("gemini", "cat ~/.gemini/settings.json"), agent.Session{})
		if !strings.Contains(settings, `"selectedType":"`+c.want+`"`) {
			t.Errorf("%+v: got %s", c, settings)
		}
	}
}

func TestLinkedLoginStaysLinked(t *testing.T) {
	m := newMachine(t)
	file, link := m.put("dotfiles/login.json", claudeLoginOf("old", 1)), m.put(claudeLoginFile, "")
	same(t, "linking", []error{os.Remove(link), os.Symlink(file, link)}, []error{nil, nil})
	m.run(t.Context(), m.install("claude", writesLogin(claudeLoginOf("new", farFuture))), agent.Session{})
	same(t, "the file", readText(t, file), claudeLoginOf("new", farFuture))
	same(t, "the link", readText(t, link), claudeLoginOf("new", farFuture))
}

// The stand-in refreshes an expired login, which works once, and then stays
// until every run has started.
func TestParallelRunsRefreshOnce(t *testing.T) {
	const runs = 4
	m := newMachine(t)
	file, started := m.put(claudeLoginFile, claudeLoginOf("old", 1)), filepath.Dir(m.put("started/.keep", ""))
	a := m.install("claude", fmt.Sprintf(`if grep -q refresh-old ~/%[1]s; then mkdir '%[2]s.spent' || exit 1; sleep 0.1; %[3]s; fi
		touch '%[2]s'/$$; for i in $(seq 100); do [ $(ls '%[2]s' | wc -l) = %[4]d ] && exit; sleep 0.1; done; exit 2`,
		claudeLoginFile, started, writesLogin(claudeLoginOf("new", farFuture)), runs))
	var all sync.WaitGroup
	for range runs {
		all.Go(func() {
			o, _ := m.run(t.Context(), a, agent.Session{})
			same(t, "exit code", o.ExitCode, new(0))
		})
	}
	all.Wait()
	same(t, "the user's login", readText(t, file), claudeLoginOf("new", farFuture))
}

func TestARunIsHandedANewerLogin(t *testing.T) {
	m := newMachine(t)
	file := m.put(claudeLoginFile, claudeLoginOf("old", farFuture))
	a := m.install("claude", "echo '"+claudeLoginOf("new", farFuture)+"' > '"+file+"'\n"+
		"for i in $(seq 100); do grep -q refresh-new ~/"+claudeLoginFile+" && exit; sleep 0.1; done; exit 1")
	o, _ := m.run(t.Context(), a, agent.Session{})
	same(t, "exit code", o.ExitCode, new(0))
}
