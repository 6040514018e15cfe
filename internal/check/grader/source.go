package grader

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/layers"
	"github.com/bench/bench/internal/shell"
)

// A source is the text of a grader's command, or of a script that it starts.
type source struct {
	text  string
	calls []*shell.Call
}

// These bound what is read of one grader.
const (
	maxSources    = 50
	maxSourceSize = 1 << 20
)

type sourcePatterns struct{ shebang, spawn, script, quoted *regexp.Regexp }

var sourceRegexps = sync.OnceValue(func() sourcePatterns {
	return sourcePatterns{
		shebang: regexp.MustCompile(`^#!(.*)`),
		// A command that Python or JavaScript starts, as one string or a list of them.
		spawn: regexp.MustCompile(`\b(?:subprocess\.\w+|check_(?:call|output)|Popen|system|(?:exec|execFile|spawn)Sync|execFile|spawn)\(\s*` +
			`(?:\[\s*(sys\.executable)?([^\]]*)|f?("[^"]*"|'[^']*'|` + "`[^`]*`" + `)(?:,\s*\[([^\]]*))?)`),
		quoted: regexp.MustCompile(`^\s*,?\s*f?(?:"([^"]*)"|'([^']*)'|` + "`([^`]*)`)"),
		script: regexp.MustCompile(`[\w./-]+\.(?:sh|bash|py|[cm]?js)\b`),
	}
})

// newSource parses the text of the file with the given name. With no name, the text is a
// shell command.
func newSource(name, text string) source {
	s := source{text: text}
	re := sourceRegexps()
	interpreter := ""
	if m := re.shebang.FindStringSubmatch(text); m != nil {
		interpreter = strings.TrimSpace(m[1])
		s.calls = slices.Clone(shell.Parse(interpreter).Calls)
	}
	if ext := path.Ext(name); name == "" || ext == ".sh" || ext == ".bash" || strings.Contains(interpreter, "sh") {
		s.calls = append(s.calls, shell.Parse(text).Calls...)
	}
	for _, m := range re.spawn.FindAllStringSubmatch(text, -1) {
		line := strings.Replace(m[1], "sys.executable", "python3", 1) + leadingStrings(m[2]+m[3]) + leadingStrings(m[4])
		s.calls = append(s.calls, shell.Parse(line).Calls...)
	}
	return s
}

// leadingStrings joins the string literals with which a list starts.
func leadingStrings(list string) (line string) {
	for m := sourceRegexps().quoted.FindStringSubmatch(list); m != nil; m = sourceRegexps().quoted.FindStringSubmatch(list) {
		line, list = line+" "+m[1]+m[2]+m[3], list[len(m[0]):]
	}
	return line
}

// readSource returns false for a file that is missing or too large to be a script.
func readSource(files layers.Stack, name string) (source, bool) {
	name, err := files.Resolve(name, "")
	if e, ok := files.Lstat(name); err != nil || !ok || e.Size() > maxSourceSize {
		return source{}, false
	}
	f, err := files.Read(name)
	if f == nil || err != nil {
		return source{}, false
	}
	return newSource(name, string(f.Data)), true
}

// ownSources returns a grader's command, and the scripts in the host folder caseDir that
// it uses. A script is found by a path under $CASE, or by being named in a script of the
// same folder.
func ownSources(command, caseDir string) []source {
	sources := []source{newSource("", command)}
	if caseDir == "" {
		return sources
	}
	todo, seen := answers.CasePaths(command), map[string]bool{}
	for _, call := range sources[0].calls {
		todo = append(todo, answers.CasePaths(shell.Join(call.Dir, scriptOf(call)))...) // after cd $CASE
	}
	for ; len(todo) > 0 && len(sources) < maxSources; todo = todo[1:] {
		name := todo[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		if s, ok := readSource(layers.Stack{caseDir}, name); ok {
			sources, todo = append(sources, s), append(todo, answers.CasePaths(s.text)...)
			for _, beside := range sourceRegexps().script.FindAllString(s.text, maxSources) {
				todo = append(todo, path.Join(path.Dir(name), beside), path.Join(path.Dir(name), path.Base(beside)))
			}
		}
	}
	return sources
}

// hasWord reports whether text has word, other than as part of a longer name.
func hasWord(text, word string) bool {
	return matchesAround(text, `(?:^|[^\w-])`, word, `(?:$|[^\w-])`)
}

// matchesAround reports whether text has word between two regular expressions.
func matchesAround(text, before, word, after string) bool {
	return strings.Contains(text, word) &&
		regexp.MustCompile(before+regexp.QuoteMeta(strings.ToValidUTF8(word, ""))+after).MatchString(text)
}
