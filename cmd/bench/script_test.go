package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bench/bench/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden files in the scripts")

func TestMain(m *testing.M) { testenv.Main(m) }

// TestScript runs each file in testdata/script against the built program, with
// a home and a cache of its own. $ROOT is the checkout.
//
// A script holds one scenario, which its first comment states. Files that
// several scripts need are in testdata/fixture. A script that checks a report
// compares it with a golden file of its own, which -update rewrites. A pattern
// beside that comparison holds the point of the scenario through an update.
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Setup:               setupScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   cmdExits,
			"fixture": cmdFixture,
			"mask":    cmdMask,
			"settime": cmdSettime,
			"model":   cmdModel,
			"need":    cmdNeed,
			"shared":  cmdShared,
		},
	})
}

func setupScript(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, ".home")
	env.Setenv("HOME", home)
	env.Setenv("ROOT", testenv.Root())
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env.Setenv("GIT_"+role+"_NAME", "test")
		env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	env.Values[testKey{}] = env.T()
	return os.MkdirAll(home, 0o755)
}

type testKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

// cmdExits is "exits CODE PROGRAM ARG...": exec, with an exact exit code.
func cmdExits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// cmdNeed is "need PROGRAM...": see testenv.Need.
func cmdNeed(ts *testscript.TestScript, _ bool, args []string) { testenv.Need(testOf(ts), args...) }

// cmdShared is "shared LOST". It sets $SHARED to the published sample data, which
// is not in the repository. Without that data it skips the script, and logs LOST
// to say what then goes untested.
func cmdShared(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: shared LOST")
	}
	t := testOf(ts)
	t.Cleanup(func() {
		if t.Skipped() {
			t.Log("not tested:", args[0])
		}
	})
	ts.Setenv("SHARED", testenv.Shared(t, "."))
}

// cmdFixture is "fixture NAME...". It unpacks each testdata/fixture/NAME.txtar in
// the current folder, and fails if that would replace a file.
func cmdFixture(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: fixture NAME...")
	}
	for _, name := range args {
		archive, err := txtar.ParseFile(filepath.Join("testdata", "fixture", name+".txtar"))
		ts.Check(err)
		ts.Check(txtar.Write(archive, ts.MkAbs(".")))
	}
}

// masks lists the text that differs between two runs of a script, each with what stands for it.
var masks = []struct {
	pattern *regexp.Regexp
	mask    string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ, bench \S+ *`), "TIMESTAMP, bench VERSION "},
	{regexp.MustCompile(`\d{4}-\d\d-\d\d`), "YYYY-MM-DD"},
	{regexp.MustCompile(`\d{8}-\d{6}`), "YYYYMMDD-HHMMSS"},
}

// cmdMask is "mask". It masks the dates, the version of bench and the script's own
// folder in the last command's stdout, so that cmp can compare it with a golden file.
func cmdMask(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 0 {
		ts.Fatalf("usage: mask")
	}
	text := strings.ReplaceAll(ts.ReadFile("stdout"), ts.Getenv("WORK"), "$WORK")
	for _, m := range masks {
		text = m.pattern.ReplaceAllString(text, m.mask)
	}
	_, err := io.WriteString(ts.Stdout(), text)
	ts.Check(err)
}

var storedSeconds = regexp.MustCompile(`("seconds": ?)[0-9.e+-]+`)

// cmdSettime is "settime DIR". It edits every run that is recorded under DIR to have
// taken two seconds. Masking the times in a report would not do, since they also
// decide its intervals and the widths of its columns.
func cmdSettime(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: settime DIR")
	}
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "run.json" {
			return err
		}
		// The file's first field is the checksum of all that follows it.
		_, body, _ := strings.Cut(ts.ReadFile(path), "\",\n")
		body = storedSeconds.ReplaceAllString(body, "${1}2")
		sealed := fmt.Sprintf("{\n  \"seal\": \"sha256:%x\",\n%s", sha256.Sum256([]byte(body)), body)
		return os.WriteFile(path, []byte(sealed), 0o644)
	}))
}
