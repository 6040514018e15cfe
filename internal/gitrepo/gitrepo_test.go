package gitrepo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/testenv"
)

type files = testenv.Files

func gitIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := runGit(t.Context(), dir, append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"}, args...)...)
	if err != nil {
		t.Fatalf("git %q: %v", args, err)
	}
	return out
}

func commit(t *testing.T, dir string, f files) string {
	t.Helper()
	gitIn(t, f.WriteIn(t, dir), "init", "-q", "-b", "main")
	gitIn(t, dir, "add", "-A")
	gitIn(t, dir, "commit", "-qm", "change")
	return gitIn(t, dir, "rev-parse", "HEAD")
}

func wantCheckout(t *testing.T, repo, ref string, want files) (commit string) {
	t.Helper()
	dir, commit, err := Checkout(t.Context(), repo, Request{Ref: ref})
	if err != nil {
		t.Fatalf("%s at %q: %v", repo, ref, err)
	}
	got := testenv.ReadFiles(t, dir)
	delete(got, ".gitmodules")
	if !maps.Equal(got, want) {
		t.Errorf("%s at %q holds %v, want %v", repo, ref, got, want)
	}
	return commit
}

func wantError(t *testing.T, repo, ref string, code int, text string) error {
	t.Helper()
	_, _, err := Checkout(t.Context(), repo, Request{Ref: ref})
	if fault.ExitCode(err) != code || !strings.Contains(err.Error(), text) {
		t.Fatalf("%s at %q: got %v, want exit code %d and %q", repo, ref, err, code, text)
	}
	return err
}

// serve serves the repositories in root over HTTP, to those who know the password if there is one.
func serve(t *testing.T, root, password string) *httptest.Server {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", "Basic")
			http.Error(w, "not "+given, http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestRevisions(t *testing.T) {
	for _, how := range []string{"path", "path without git", "url", "url without git"} {
		t.Run(how, func(t *testing.T) {
			testenv.NewUser(t)
			root := t.TempDir()
			repo := filepath.Join(root, "tool")
			first := commit(t, repo, files{"v": "1"})
			gitIn(t, repo, "tag", "-am", "release", "v1")
			second := commit(t, repo, files{"v": "2"})
			gitIn(t, repo, "branch", "topic/x")
			third := commit(t, repo, files{"v": "3"})
			last := commit(t, repo, files{"v": "4"})
			files{"v": "uncommitted"}.WriteIn(t, repo)
			if strings.HasPrefix(how, "url") {
				repo = serve(t, root, "").URL + "/tool"
			}
			if strings.HasSuffix(how, "without git") {
				t.Setenv("PATH", "")
			}
			for ref, want := range map[string][2]string{"": {"4", last}, "v1": {"1", first}, "topic/x": {"2", second}, third: {"3", third}, third[:8]: {"3", third}} {
				if got := wantCheckout(t, repo, ref, files{"v": want[0]}); got != want[1] {
					t.Errorf("%q is commit %s, want %s", ref, got, want[1])
				}
			}
			_ = wantError(t, repo, "nope", fault.ExitUsage, `no branch, tag or commit named "nope"`)
			_ = wantError(t, repo, "abcdef12", fault.ExitUsage, `named "abcdef12"`)
		})
	}
}

func TestBranchMovesAndTagNeedsNoNetwork(t *testing.T) {
	testenv.NewUser(t)
	root := t.TempDir()
	repo, server := filepath.Join(root, "tool"), serve(t, root, "")
	commit(t, repo, files{"v": "1"})
	gitIn(t, repo, "tag", "v1")
	wantCheckout(t, server.URL+"/tool", "v1", files{"v": "1"})
	wantCheckout(t, server.URL+"/tool", "main", files{"v": "1"})
	commit(t, repo, files{"v": "2"})
	wantCheckout(t, server.URL+"/tool", "main", files{"v": "2"})
	server.Close()
	wantCheckout(t, server.URL+"/tool", "v1", files{"v": "1"})
	_ = wantError(t, server.URL+"/tool", "main", fault.ExitEnvironment, "cannot fetch")
}

func TestPrivateRepository(t *testing.T) {
	root := t.TempDir()
	commit(t, filepath.Join(root, "tool"), files{"v": "1"})
	base := serve(t, root, "sesame").URL
	withLogin := func(password string) string { return strings.Replace(base, "//", "//me:"+password+"@", 1) }
	for name, c := range map[string]struct{ config, repo string }{
		"helper":    {"[credential]\nhelper = \"!echo username=me; echo password=sesame; :\"", base + "/tool"},
		"insteadOf": {"[url \"" + withLogin("sesame") + "/\"]\ninsteadOf = corp:", "corp:tool"},
		"ssh":       {"[ssh]\nvariant = simple\n[core]\nsshCommand = \"f() { sh -c \\\"$2\\\"; }; f\"", "git@host.invalid:" + root + "/tool"},
		"in URL":    {"", withLogin("sesame") + "/tool"},
	} {
		t.Run(name, func(t *testing.T) {
			files{".gitconfig": c.config + "\n"}.WriteIn(t, testenv.NewUser(t))
			wantCheckout(t, c.repo, "", files{"v": "1"})
			for name, text := range testenv.ReadFiles(t, os.Getenv("BENCH_CACHE")) {
				if strings.Contains(text, "sesame") {
					t.Errorf("the password is in the cache, in %s", name)
				}
			}
		})
	}
	testenv.NewUser(t)
	if err := wantError(t, withLogin("wrong-one")+"/tool", "", fault.ExitEnvironment, "git ls-remote"); strings.Contains(err.Error(), "wrong-one") {
		t.Errorf("the password shows: %v", err)
	}
}

func TestSubmodules(t *testing.T) {
	testenv.NewUser(t)
	root := t.TempDir()
	lib, tool := filepath.Join(root, "lib"), filepath.Join(root, "tool")
	commit(t, lib, files{"src/l": "pinned"})
	commit(t, tool, files{"run": "#!/bin/sh", "link": "-> /etc/passwd"})
	gitIn(t, tool, "submodule", "add", "../lib", "vendor/lib")
	commit(t, tool, nil)
	commit(t, lib, files{"src/l": "later"})
	gitIn(t, root, "clone", "-q", tool, "bare-of-submodules")
	url := serve(t, root, "").URL + "/tool"
	for _, repo := range []string{tool, url, filepath.Join(root, "bare-of-submodules")} {
		t.Setenv("BENCH_CACHE", t.TempDir())
		wantCheckout(t, repo, "", files{"run": "#!/bin/sh", "link": "-> /etc/passwd", "vendor/lib/src/l": "pinned"})
	}
	gitIn(t, root, "clone", "-q", url, "from-url")
	clone := filepath.Join(root, "from-url")
	wantCheckout(t, clone, "", files{"run": "#!/bin/sh", "link": "-> /etc/passwd"})
	if got := fmt.Sprint(Uninitialised(clone)); got != "[vendor/lib]" {
		t.Errorf("uninitialised: %s", got)
	}
	// Nor is one fetched that only another revision has.
	gitIn(t, clone, "mv", "vendor/lib", "vendor/moved")
	commit(t, clone, nil)
	wantCheckout(t, clone, "HEAD~1", files{"run": "#!/bin/sh", "link": "-> /etc/passwd"})
	gitIn(t, clone, "reset", "-q", "--hard", "HEAD~1")
	gitIn(t, clone, "submodule", "update", "--init")
	wantCheckout(t, clone, "", files{"run": "#!/bin/sh", "link": "-> /etc/passwd", "vendor/lib/src/l": "pinned"})

	gitIn(t, tool, "submodule", "set-url", "vendor/lib", lib)
	commit(t, tool, nil)
	_ = wantError(t, url, "", fault.ExitUsage, "may not take files from this machine")
	if _, _, err := Checkout(t.Context(), url, Request{NoSubmodules: true}); err != nil {
		t.Error(err)
	}
}

func TestUnusualLocalRepositories(t *testing.T) {
	testenv.NewUser(t)
	root := t.TempDir()
	repo := filepath.Join(root, "tool")
	commit(t, repo, files{"sub/v": "1"})
	commit(t, repo, files{"sub/v": "2"})
	gitIn(t, repo, "worktree", "add", "-q", "../worktree")
	gitIn(t, root, "clone", "-q", "--bare", repo, "bare.git")
	gitIn(t, root, "clone", "-q", "--shared", repo, "shared")
	gitIn(t, root, "clone", "-q", "--depth=1", "file://"+repo, "shallow é")
	for _, name := range []string{"worktree", "bare.git", "shared", "shallow é"} {
		t.Setenv("BENCH_CACHE", t.TempDir())
		wantCheckout(t, filepath.Join(root, name), "", files{"sub/v": "2"})
	}
	wantCheckout(t, "file://"+repo, "HEAD~1", files{"sub/v": "1"})
	wantCheckout(t, repo, "HEAD@{1}", files{"sub/v": "1"})
	wantCheckout(t, filepath.Join(repo, "sub"), "HEAD~1", files{"v": "1"})
}

func TestSHA256RepositoryIsRefused(t *testing.T) {
	testenv.NewUser(t)
	root := t.TempDir()
	gitIn(t, root, "init", "-q", "-b", "main", "--object-format=sha256", "new")
	dir := filepath.Join(root, "new")
	files{"a": "1"}.WriteIn(t, dir)
	gitIn(t, dir, "add", "-A")
	gitIn(t, dir, "commit", "-qm", "change")
	for _, repo := range []string{dir, serve(t, root, "").URL + "/new"} {
		for _, ref := range []string{"", "main", gitIn(t, dir, "rev-parse", "--short", "HEAD")} {
			_ = wantError(t, repo, ref, 2, "is a SHA-256 repository")
		}
	}
}

func TestPlainFolder(t *testing.T) {
	testenv.NewUser(t)
	outer := t.TempDir()
	commit(t, outer, files{".gitignore": ".env\n"})
	kept := files{"a": "1", ".gitignore": "/out\r\n", "sub/out": "x"}
	dir := kept.WriteIn(t, filepath.Join(outer, "tool"))
	before := wantCheckout(t, dir, "", kept)
	files{".env": "key", "out/x": "", "results/r/experiment.json": "{}", "results/r/runs/1/run.json": ""}.WriteIn(t, dir)
	if after := wantCheckout(t, dir, "", kept); after != before {
		t.Error("files that are left out changed the hash")
	}
	kept["a"] = "2"
	wantCheckout(t, kept.WriteIn(t, dir), "", kept)
	_ = wantError(t, t.TempDir(), "main", fault.ExitUsage, "not a git repository")
	_ = wantError(t, filepath.Join(dir, "missing"), "", fault.ExitUsage, "is not a folder")
}

func TestTreesThatAreRefused(t *testing.T) {
	testenv.NewUser(t)
	repo := t.TempDir()
	commit(t, repo, files{"a": "1"})
	makeTree := func(tree string, names ...string) string {
		cmd := exec.Command("git", "-C", repo, "mktree")
		cmd.Stdin = strings.NewReader("040000 tree " + tree + "\t" + strings.Join(names, "\n040000 tree "+tree+"\t") + "\n")
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	leaf := gitIn(t, repo, "rev-parse", "HEAD^{tree}")
	bomb := leaf
	for range 9 {
		bomb = makeTree(bomb, strings.Split("0123456789", "")...)
	}
	for tree, want := range map[string]string{makeTree(leaf, ".."): "would refuse", makeTree(leaf, ".GIT"): "would refuse", bomb: "past the limit"} {
		_ = wantError(t, repo, gitIn(t, repo, "commit-tree", "-m", "x", tree), fault.ExitUsage, want)
	}
}

func TestInitMakesOneCleanCommit(t *testing.T) {
	testenv.NewUser(t)
	below := files{"a/b": "1", "a.b": "2", "a0": "3", "run": "#!/bin/sh", "link": "-> a0", "é/x": "", "dir/gone": "", "file": ""}
	above := files{"a/c": "new", "a0": "changed", "dir": "now a file", "file/now": "a folder"}
	base, top := below.Write(t), above.Write(t)
	merged := filepath.Join(t.TempDir(), "merged")
	if err := cmp.Or(InitFrom(base), InitOver(top, base), layers.Stack{base, top}.Copy(merged)); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{base, merged} {
		gitIn(t, dir, "fsck", "--strict")
		if got := gitIn(t, dir, "status", "--porcelain") + gitIn(t, dir, "rev-list", "--all", "--count"); got != "1" {
			t.Errorf("status and commits: %q", got)
		}
	}
	again := below.Write(t)
	if err := InitFrom(again); err != nil || gitIn(t, again, "rev-parse", "HEAD") != gitIn(t, base, "rev-parse", "HEAD") {
		t.Errorf("the same files gave another commit (%v)", err)
	}
}

func FuzzModuleAddresses(f *testing.F) {
	f.Add("[submodule \"a\"]\npath = a\nurl = ../../../@evil/x\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, address := range moduleAddresses(text, origin{address: "https://me:\x00@host/a/b"}) {
			if strings.HasPrefix(address, "https://me:\x00") && !strings.HasPrefix(address, "https://me:\x00@host/") {
				t.Errorf("the login goes to %q", address)
			}
		}
	})
}
