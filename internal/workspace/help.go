package workspace

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

const (
	helpTimeout    = 20 * time.Second
	maxHelp        = 64 << 10 // of one command
	maxSubcommands = 40
)

// Help returns the help of the target's program, followed by that of each
// subcommand that it lists.
func (t *Target) Help(ctx context.Context, sb *sandbox.Sandbox) (string, error) {
	if t.Bin == "" {
		return "", fmt.Errorf("cannot tell which program of %s to ask for its help; name it with --target-bin", t.name())
	}
	c, err := t.mountPrograms(sb, t.built)
	if err != nil {
		return "", err
	}
	box, err := sb.NewBox(c)
	if err != nil {
		return "", err
	}
	defer box.Close()
	name := t.toolName()
	top, err := askHelp(ctx, box, []string{name}, "--help", "-h", "help")
	if err != nil || top == "" {
		return "", cmp.Or(err, fmt.Errorf("%s prints no help for --help, -h or help", name))
	}
	pages := []string{top}
	for _, sub := range subcommands(top) {
		page, err := askHelp(ctx, box, []string{name, sub}, "--help")
		if err != nil {
			return "", err
		}
		if page != "" && !slices.Contains(pages, page) {
			pages = append(pages, "$ "+name+" "+sub+" --help", page)
		}
	}
	return strings.Join(pages, "\n\n") + "\n", nil
}

// askHelp returns the answer to the first of flags that gives any help, or "".
// Many programs print it to stderr and exit 1 or 2.
func askHelp(ctx context.Context, box *sandbox.Box, command []string, flags ...string) (string, error) {
	usage := ""
	for _, flag := range flags {
		limited, stop := context.WithTimeout(ctx, helpTimeout)
		out := &clip.Buffer{Head: maxHelp, Full: stop}
		code, err := box.Run(limited, sandbox.Command{
			Args: append(slices.Clip(command), flag), Env: []string{"NO_COLOR=1", "PAGER=cat", "COLUMNS=100"}, Stdout: out, Stderr: out,
		})
		gaveUp := limited.Err() != nil && ctx.Err() == nil
		stop()
		if err != nil && !gaveUp {
			return "", err
		}
		text := strings.TrimSpace(overstrikes().ReplaceAllString(printable.WithoutEscapes(out.Trimmed()), ""))
		if code == 0 && text != "" {
			return text, nil
		}
		if usage == "" && strings.Contains(strings.ToLower(text), "usage") {
			usage = text
		}
	}
	return usage, nil
}

// overstrikes matches carriage returns, and the backspaces with which man makes text bold.
var overstrikes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(".\x08|\r") })

var subcommandLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s{1,6}([a-z][a-z0-9_-]*)(?:[:,]\s|\s\s|\t|$)`)
})

// subcommands returns the names that help lists under a heading with "commands".
func subcommands(help string) []string {
	var names []string
	listing := false
	for line := range strings.SplitSeq(help, "\n") {
		if line != "" && line[0] != ' ' && line[0] != '\t' {
			listing = strings.Contains(strings.ToLower(line), "commands")
		} else if m := subcommandLine().FindStringSubmatch(line); listing && m != nil && m[1] != "help" && !slices.Contains(names, m[1]) {
			names = append(names, m[1])
		}
	}
	return names[:min(len(names), maxSubcommands)]
}

func (t *Target) helpSheet(ctx context.Context, sb *sandbox.Sandbox) (*skill.Skill, error) {
	help, err := t.Help(ctx, sb)
	if err != nil {
		return nil, fmt.Errorf("%s has no skill or AGENTS.md, so give guidance with --skill or --guide-cmd; or for a sheet from its help: %w", t.name(), err)
	}
	name := t.toolName()
	fence := "```"
	for strings.Contains(help, fence) {
		fence += "`"
	}
	description := fmt.Sprintf("Options and usage of the %s command. Use before running %[1]s.", name)
	g, err := skill.FromText(record.Skill, name,
		fmt.Sprintf("---\nname: %q\ndescription: %q\n---\n\n# %[1]s\n\nThe help of `%[1]s`:\n\n%[3]stext\n%[4]s%[3]s\n", name, description, fence, help))
	if err != nil {
		return nil, err
	}
	g.Origin.Source = name + " --help"
	return g, nil
}
