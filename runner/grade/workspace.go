package grade

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
	"github.com/bench/bench/runner/internal/backstage"
	"github.com/bench/bench/suites"
)

// Workspace decides the task's checks on the workspace, in their order. env
// holds the variables that graders may see.
func Workspace(ctx context.Context, ws *conditions.Workspace, task suites.Task, env []string, trace *TraceFile) []record.CheckResult {
	var results []record.CheckResult
	for _, check := range task.Checks {
		var result record.CheckResult
		switch {
		case check.Run != "":
			result = runGrader(ctx, ws, task, env, trace, check.Run)
		case check.Exists != "":
			result = negatedIf(check.Not, checkExists(ws, check.Exists))
		case check.Contains != nil:
			result = checkFile(ws, check.Contains.File, func(text string) record.CheckResult {
				return negatedIf(check.Not, contains(text, *check.Contains))
			})
		case check.JSON != nil:
			result = checkFile(ws, check.JSON.File, func(text string) record.CheckResult { return hasValue(text, *check.JSON) })
		default:
			continue
		}
		result.Name = check.Name
		result.Evidence = backstage.Clip(result.Evidence, evidenceSize)
		results = append(results, result)
	}
	return results
}

func decided(passed bool, format string, args ...any) record.CheckResult {
	return record.Decided("", passed, fmt.Sprintf(format, args...))
}

func broken(format string, args ...any) record.CheckResult {
	return record.CheckResult{Error: backstage.Clip(fmt.Sprintf(format, args...), evidenceSize)}
}

func negatedIf(not bool, result record.CheckResult) record.CheckResult {
	if !not || result.Score == nil {
		return result
	}
	return record.Decided("", !result.Passed, result.Evidence)
}

func checkExists(ws *conditions.Workspace, name string) record.CheckResult {
	if ws.Exists(name) {
		return decided(true, "%s exists", name)
	}
	return decided(false, "%s does not exist", name)
}

// checkFile fails a file that cannot be read: it is the agent that made it too
// large, a folder, or a link to somewhere else.
func checkFile(ws *conditions.Workspace, name string, check func(text string) record.CheckResult) record.CheckResult {
	data, err := ws.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return decided(false, "%s does not exist", name)
	}
	if err == nil {
		data, err = io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	}
	if err != nil {
		return decided(false, "%s cannot be read: %v", name, err)
	}
	return check(strings.ReplaceAll(string(data), "\r\n", "\n"))
}

func contains(text string, want record.Contains) record.CheckResult {
	if !strings.Contains(text, want.Text) {
		return decided(false, "%s lacks %q; it holds %q", want.File, want.Text, backstage.Clip(text, 200))
	}
	if want.Match == "" {
		return decided(true, "%s holds %q", want.File, want.Text)
	}
	pattern, err := regexp.Compile("(?m)" + want.Match)
	if err != nil {
		return broken("%v", err)
	}
	at := pattern.FindStringIndex(text)
	if at == nil {
		return decided(false, "%s does not match %s; it holds %q", want.File, want.Match, backstage.Clip(text, 200))
	}
	return decided(true, "%s holds %q", want.File, backstage.Clip(text[at[0]:at[1]], 200))
}
