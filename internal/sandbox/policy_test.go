//go:build unix

package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/testenv"
)

// reads is a program that needs a file of its install, found by its own real path.
func reads(file string) string {
	return "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/" + file + "\""
}

func usePath(t *testing.T, home string, dirs ...string) {
	for i := range dirs {
		dirs[i] = filepath.Join(home, dirs[i])
	}
	t.Setenv("PATH", strings.Join(dirs, ":")+":.:/usr/local/bin:/usr/bin:/bin")
}

// wantUnreadable tries each file whose text is "secret".
func wantUnreadable(t *testing.T, b *Box, dir string, files testenv.Files) {
	t.Helper()
	c := script(`grep -ls secret "$@"; true`)
	c.Args = append(c.Args, "sh")
	for name, text := range files {
		if strings.Contains(text, "secret") {
			c.Args = append(c.Args, filepath.Join(dir, name))
		}
	}
	wantOutput(t, b, c, "")
}

func TestToolchainsWorkAndTheHomeStaysHidden(t *testing.T) {
	home := testenv.NewUser(t)
	const node = ".nvm/versions/node/v22/"
	files := testenv.Files{
		"notes.txt": "secret", "CLAUDE.md": "secret", ".claude/skills/greet/SKILL.md": "secret", ".claude/.credentials.json": "secret",
		".cargo/credentials.toml": "secret", ".local/share/opencode/auth.json": "secret", "dotfiles/.netrc": "secret",
		"project/.git/HEAD": "secret", "project/main.go": "secret", "project/suite/answers": "secret", "project/bin/grade": "#!secret",
		"other/.git/HEAD": "secret", "other/lib/pkgconfig/x.pc": "", "other/notes": "secret", node + "etc/npmrc": "_authToken=secret",

		"bin/mine": "#!/bin/sh\necho mine", "bin/linked": "-> ../dotfiles/linked", "dotfiles/linked": "#!/bin/sh\necho linked",
		"bin/notes": "-> ../notes.txt", "bin/grade": "-> ../project/bin/grade", "other/bin/other": "#!/bin/sh\necho other",
		".cargo/bin/cargo": "#!/bin/sh\ncat $RUSTUP_HOME/toolchain", ".rustup/toolchain": "rust\n",
		".pyenv/shims/python": "#!/bin/sh\ncat $PYENV_ROOT/versions/3/name", ".pyenv/versions/3/name": "python\n",
		node + "bin/node": "", node + "bin/agent": "-> ../lib/node_modules/agent/cli",
		node + "lib/node_modules/agent/cli": reads("data"), node + "lib/node_modules/agent/data": "agent\n",
		".local/bin/pipxed":               "-> " + home + "/.local/share/pipx/venvs/p/bin/p",
		".local/share/pipx/venvs/p/bin/p": reads("../pyvenv.cfg"), ".local/share/pipx/venvs/p/pyvenv.cfg": "pipx\n",
		".local/lib/node_modules/x/index.js": "",
		"project/.venv/bin/venved":           reads("../pyvenv.cfg"), "project/.venv/pyvenv.cfg": "venv\n",
	}
	files.WriteIn(t, home)
	for _, name := range []string{"RUSTUP_HOME", "PYENV_ROOT", "NVM_DIR"} {
		t.Setenv(name, "")
	}
	usePath(t, home, "", "..", "bin", ".local/bin", ".cargo/bin", ".pyenv/shims", node+"bin", ".claude", "dotfiles/..",
		"project", "project/bin", "project/suite", "project/.venv/bin", "other", "other/bin")
	t.Chdir(filepath.Join(home, "project"))
	b := emptyBox(t, open(t, Options{}))
	wantOutput(t, b, script("mine; linked; other; cargo; python; agent; pipxed; venved"), "mine\nlinked\nother\nrust\npython\nagent\npipx\nvenv")
	wantUnreadable(t, b, home, files)
}

func TestCodexFromItsInstallerFindsItsSecondProgram(t *testing.T) {
	home := testenv.NewUser(t)
	const standalone = ".codex/packages/standalone/"
	files := testenv.Files{
		".codex/auth.json": "secret", ".codex/AGENTS.md": "secret",
		".local/bin/codex": "-> " + home + "/" + standalone + "current/bin/codex", standalone + "current": "-> releases/1",
		standalone + "releases/1/codex-package.json": "{}",
		standalone + "releases/1/bin/codex":          reads("codex-code-mode-host"), standalone + "releases/1/bin/codex-code-mode-host": "host",
	}
	files.WriteIn(t, home)
	usePath(t, home, ".local/bin")
	b := emptyBox(t, open(t, Options{}))
	wantOutput(t, b, script("codex"), "host")
	wantUnreadable(t, b, home, files)
}

func TestMiseGetsItsVersionsAndNoTokens(t *testing.T) {
	home := testenv.NewUser(t)
	testenv.Files{miseData + "/shims/node": "", ".config/mise/config.toml": `env.TOKEN = "secret"
[tools]
node = "22"
python = ["3.13", {version = "3.12"}]
"npm:x" = {version = "1", install_env = {TOKEN = "secret"}}
`}.WriteIn(t, home)
	for _, name := range []string{"XDG_CONFIG_HOME", "MISE_CONFIG_DIR", "MISE_GLOBAL_CONFIG_FILE", "MISE_DATA_DIR"} {
		t.Setenv(name, "")
	}
	b := emptyBox(t, open(t, Options{}))
	wantOutput(t, b, script("cat ~/.config/mise/config.toml; echo $MISE_TRUSTED_CONFIG_PATHS"),
		"[tools]\nnode = ['22']\n'npm:x' = ['1']\npython = ['3.13', '3.12']\n"+b.Work)
}

// Seatbelt cannot run here, so this uses --sandbox none, which has the same paths.
func TestTemporaryFilesOnAMacStayInTheBox(t *testing.T) {
	testenv.NewUser(t)
	t.Setenv("PATH", "/usr/bin:/bin")
	s := open(t, Options{Kind: "none"})
	must(t, s.wrapMktemp())
	b := emptyBox(t, s)
	wantOutput(t, b, script("echo $TMPPREFIX $xcrun_db"), b.Tmp+"/zsh "+b.Tmp+"/xcrun_db")

	wrapper := output(t, b, script("command -v mktemp"))
	j, err := b.newJob(script("true"))
	must(t, err)
	if profile := seatbeltProfile(j); !strings.Contains(profile, "(allow file-read* "+subpath(filepath.Dir(wrapper))+")") {
		t.Errorf("%s cannot be read under\n%s", wrapper, profile)
	}
	wantOutput(t, b, script(`test -d "$(mktemp -d -t "a b")" && test -f "$(mktemp)"`), "")
	// This copy of the wrapper prints the arguments that it would pass on.
	printing := strings.ReplaceAll(string(mktempScript), "exec /usr/bin/mktemp", "exec echo")
	for args, want := range map[string]string{
		"":            b.Tmp + "/tmp.XXXXXXXXXX",
		"--directory": "-d " + b.Tmp + "/tmp.XXXXXXXXXX",
		"-qdt build":  "-qd " + b.Tmp + "/build.XXXXXXXXXX",
		"-d own.XXX":  "-d own.XXX",
		"-d -p here":  "-d -p here",
	} {
		wantOutput(t, b, Command{Args: append([]string{shellPath, "-c", printing, "mktemp"}, strings.Fields(args)...)}, want)
	}
}

func TestHideWithinWhatIsShown(t *testing.T) {
	testenv.NewUser(t)
	files := testenv.Files{"bin/node": "", "lib/data": "shown", "src/suite/answers": "secret", "src/suite.yaml": "secret", "cache/x": "secret",
		"cargo/credentials.toml": "secret"}
	install := files.Write(t)
	usePath(t, install, "bin")
	t.Setenv("BENCH_CACHE", install+"/cache")
	t.Setenv("CARGO_HOME", install+"/cargo")
	b := emptyBox(t, open(t, Options{Hide: []string{install + "/src/suite", install + "/src/suite.yaml", install + "/results"}}))
	files["results/made-later"] = "secret"
	files.WriteIn(t, install)
	wantOutput(t, b, script("cat "+install+"/lib/data"), "shown")
	wantUnreadable(t, b, install, files)
}

func TestLookPathShowsAProgramButNotItsNeighbours(t *testing.T) {
	home := testenv.NewUser(t)
	files := testenv.Files{"project/agent": "#!/bin/sh\necho agent", "project/suite.yaml": "secret"}
	t.Chdir(filepath.Join(files.WriteIn(t, home), "project"))
	s := open(t, Options{})
	program, err := s.LookPath(t.Context(), "./agent")
	must(t, err)
	b := emptyBox(t, s)
	wantOutput(t, b, Command{Args: []string{program}}, "agent")
	wantUnreadable(t, b, home, files)
}

func TestMirrorsArriveWithoutTokens(t *testing.T) {
	home := testenv.NewUser(t)
	testenv.Files{
		"ca.pem":         "certificate",
		".tool-versions": "nodejs 22\n",
		".npmrc":         "\ufeff@corp:registry=https://npm.example/\r\n//npm.example/:_authToken=secret\r\ncafile=" + home + "/ca.pem\r\n",
		".cargo/config.toml": `[registries.corp] # secret
token = "secret"
index = "sparse+https://me:secret@crates.example/"
[env]
KEY = "secret"
[source.crates-io]
replace-with = "corp" # secret
`,
		".config/pip/pip.conf": "[global]\nindex-url = https://me:secret@pypi.example/simple\n",
	}.WriteIn(t, home)

	t.Setenv("CARGO_HOME", "")
	t.Setenv("GOPROXY", "https://me:secret@go.example,direct")
	t.Setenv("https_proxy", "http://me:p%40ss@proxy.example:3128")
	s := open(t, Options{})
	wantOutput(t, emptyBox(t, s), script(`cd; cat .tool-versions .npmrc .cargo/config.toml .pip/pip.conf `+home+`/ca.pem; echo; echo $GOPROXY $https_proxy`),
		`nodejs 22
@corp:registry=https://npm.example/
cafile=`+home+`/ca.pem
[registries.corp]
index = "sparse+https://crates.example/"
[source.crates-io]
replace-with = "corp"
[global]
index-url = https://pypi.example/simple
certificate
https://go.example,direct http://me:p%40ss@proxy.example:3128`)
	if got := s.Secrets(); !slices.Contains(got, "p@ss") || !slices.Contains(got, "p%40ss") {
		t.Errorf("secrets: %q", got)
	}
}

func TestSeatbeltProfileFollowsThePolicy(t *testing.T) {
	testenv.NewUser(t)
	install := disk.Real(testenv.Files{"bin/node": "", `a "suite"/x`: ""}.Write(t))
	usePath(t, install, "bin")
	b := emptyBox(t, open(t, Options{Kind: "none", Hide: []string{install + `/a "suite"`}}))
	j, err := b.newJob(script("true"))
	must(t, err)
	rest := seatbeltProfile(j)
	for _, want := range []string{
		"(deny file-read* file-write*",
		`(allow file-read* (subpath "` + install + `"))`,
		`(deny file-read* (subpath "` + install + `/a \"suite\""))`,
		`(allow file-write* (subpath "` + b.Work + `"))`,
	} {
		var ok bool
		if _, rest, ok = strings.Cut(rest, want); !ok {
			t.Fatalf("%s is missing or out of order in\n%s", want, seatbeltProfile(j))
		}
	}
}

func FuzzKeepKeys(f *testing.F) {
	f.Add("[a]\nregistry = https://me:pw@host/\ntoken=x\n=\n")
	f.Fuzz(func(t *testing.T, text string) {
		kept, _ := keepKeys(text, []string{"registry"})
		for line := range strings.Lines(kept) {
			if line != "\n" && line[0] != '[' && (!strings.Contains(line, "registry") || secret.WithoutLogins(line) != line) {
				t.Errorf("kept %q", line)
			}
		}
	})
}
