package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/testenv"
)

func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testenv.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

var commandBlock = regexp.MustCompile(`(?m)(?:^(?: {4})?(?:\$ )?bench (?:--|[a-z]+ +[^a-z]|[a-z]+ \S+(?: +[^a-z]|$)|[a-z]+$)(?:.*\\\n)*.*\n)+`)

// TestManualExamples checks the flags of every example, and runs each block of
// them that starts from the demo.
func TestManualExamples(t *testing.T) {
	t.Parallel()
	ran := 0
	for path, page := range manual(t) {
		for _, block := range commandBlock.FindAllString(page, -1) {
			block = strings.ReplaceAll(block, "$ bench", "bench")
			checkFlags(t, path, block)
			if first, _, _ := strings.Cut(block, "\n"); !strings.Contains(first, "--suite demo --agent demo") {
				continue
			}
			ran++
			cmd := exec.Command("sh", "-ec", block)
			cmd.Dir = t.TempDir()
			cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s:\n%s%v\n%s", path, block, err, out)
			}
		}
	}
	if ran == 0 {
		t.Error("the manual has no example to run")
	}
}

func checkFlags(t *testing.T, path, block string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(block), path)
	if err != nil {
		t.Errorf("%v\n%s", err, block)
		return
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "bench" {
			continue
		}
		args, err := expand.Fields(nil, call.Args[1:]...)
		if err != nil {
			continue // it needs a shell
		}
		root := newRootCommand()
		root.InitDefaultCompletionCmd()
		cmd, flags, err := root.Find(args)
		if err == nil {
			cmd.InitDefaultHelpFlag()
			cmd.InitDefaultVersionFlag()
			err = cmd.ParseFlags(flags)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: bench %s: %v", path, strings.Join(args, " "), err)
		}
	}
}

func TestHelpEndsWithExamples(t *testing.T) {
	for _, cmd := range subcommands() {
		if !strings.Contains(cmd.Example, "bench ") {
			t.Errorf("%s has no example", cmd.Name())
		}
		checkFlags(t, cmd.Name(), cmd.Example)
	}
}

func TestManualLinks(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ .*`)
	pages := manual(t)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(match[1], filepath.Base(path)))
			isAnchor := func(title string) bool { return render.Slug(title) == match[2] }
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllString(pages[target], -1), isAnchor) {
				t.Errorf("%s: %s has no heading #%s", path, target, match[2])
			}
		}
	}
}
