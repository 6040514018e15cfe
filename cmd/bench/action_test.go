//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

func TestActionLeavesTheJobsGoAlone(t *testing.T) {
	testenv.Need(t, "bash")
	const currentGo, oldGo = "#!/bin/sh\n[ $GOTOOLCHAIN = auto ]", "#!/bin/sh\nexit 1"
	for _, c := range []struct{ step, goProgram, output, env, path string }{
		{"find", currentGo, "usable=true\nprogram=DIR/go\ntoolchain=local\n", "", ""},
		{"find", oldGo, "program=DIR/go\ntoolchain=local\n", "", ""},
		{"build", currentGo, "", "", "DIR/bench-bin\n"},
		{"restore", currentGo, "", "GOTOOLCHAIN=\n", "DIR/job-go\n"},
	} {
		dir := testenv.Files{"go": c.goProgram}.Write(t)
		cmd := exec.CommandContext(t.Context(), "bash", "../../.github/action/go.sh", c.step)
		cmd.Env = []string{
			"PATH=" + dir + ":/usr/bin:/bin", "GOTOOLCHAIN=local", "JOB_TOOLCHAIN=", "JOB_GO=/old/bin/go", "RUNNER_TEMP=" + dir,
			"GITHUB_ACTION_PATH=.", "GITHUB_OUTPUT=" + dir + "/output", "GITHUB_ENV=" + dir + "/env", "GITHUB_PATH=" + dir + "/path",
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.step, err, out)
		}
		if link, _ := os.Readlink(filepath.Join(dir, "job-go/go")); c.step == "restore" && link != "/old/bin/go" {
			t.Errorf("the job's go leads to %q", link)
		}
		for name, want := range map[string]string{"output": c.output, "env": c.env, "path": c.path} {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			if got := strings.ReplaceAll(string(data), dir, "DIR"); got != want {
				t.Errorf("%s wrote %q to %s, want %q", c.step, got, name, want)
			}
		}
	}
}
