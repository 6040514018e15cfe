package demo

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStandInReadsHelpAndGuidance(t *testing.T) {
	const help = `Usage: seek [OPTIONS] [pattern]

Options:
  -H, --hidden
          Include hidden files in the results
  -e, --extension <ext>
          Filter the results by extension
      --depth=N   Limit the depth
`
	task := readTask(`Use seek to list hidden files with the extension "c h".`)
	same(t, "programs", task.programs[0], "seek")
	same(t, "from the help", task.command("seek", &hint{}, task.options(helpHints(help), &hint{})), "seek --hidden --extension 'c h'")
	hints := guidanceHints("seek", "Big ones:\n```\nseek -S +1m\n# hidden files by extension\nseek -H -e EXT\n```\n")
	same(t, "from the guidance", task.command("seek", task.bestUsage(hints), nil), "seek -H -e 'c h'")
}

func FuzzStandIn(f *testing.F) {
	f.Add("Use x on \"a\" and write it to b.txt", "`x sum --n COUNT` a sum\n  --all  every sum\n")
	f.Add("İİİ using x 12 sums", "  sum  sums\n  --n N\n sums")
	f.Fuzz(func(t *testing.T, prompt, text string) {
		_, prompt = splitPrompt(prompt)
		task, hints := readTask(prompt), append(guidanceHints("x", text), helpHints(text)...)
		usage := task.bestUsage(hints)
		if usage == nil {
			usage = &hint{}
		}
		if command := task.command("x", usage, task.options(hints, usage)); !strings.HasPrefix(command, "x") {
			t.Errorf("got %q", command)
		}
	})
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
