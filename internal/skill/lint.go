package skill

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
)

// A Review is what lint finds in one skill or rules file.
type Review struct {
	Name string `json:"name"`
	// Dir is the folder that the problems' files are in, as a slash path.
	Dir      string    `json:"dir"`
	Tokens   *Tokens   `json:"tokens"` // nil if the skill cannot be read
	Withheld []string  `json:"withheld"`
	Problems []Problem `json:"problems"`

	skill *Skill // nil if it cannot be read
}

// Tokens estimates what guidance costs, at four bytes a token. Each model has a
// tokenizer of its own, and none of them is at hand offline.
type Tokens struct {
	Always   int `json:"always"`    // in every request: the name and description, or all of a rules file
	OnOpen   int `json:"on_open"`   // SKILL.md, once the agent opens it
	OnDemand int `json:"on_demand"` // its other Markdown files, if the agent reads them all
}

func tokens(bytes int) int { return (bytes + 3) / 4 }

// Reviews are the result of linting.
type Reviews []*Review

// Lint reviews all the guidance at the sources.
func Lint(ctx context.Context, sources ...string) (Reviews, error) {
	found, err := readAll(ctx, sources...)
	var reviews Reviews
	for _, r := range found {
		reviews = append(reviews, review(r))
	}
	return reviews, err
}

// Count returns the number of problems of a severity.
func (reviews Reviews) Count(severity Severity) (n int) {
	for _, r := range reviews {
		for _, p := range r.Problems {
			if p.Severity == severity {
				n++
			}
		}
	}
	return n
}

func review(r readResult) *Review {
	s, main := r.skill, filepath.Base(r.skill.File)
	out := &Review{Name: s.Name, Dir: s.shownDir(), Withheld: []string{}, Problems: []Problem{}}
	if r.err == nil {
		r.err = s.loadFiles()
	}
	if r.err != nil {
		// A problem is shown after its file's name, so its message need not repeat the path.
		host := filepath.Join(disk.Real(filepath.Dir(s.File)), main)
		out.add(main, failure(1, "unreadable", "%s", strings.Replace(r.err.Error(), host+" is ", "the file is ", 1)))
		return out
	}
	out.skill, out.Withheld = s, append(out.Withheld, s.Withheld...)
	out.Tokens = &Tokens{Always: tokens(len(s.Text))}
	if s.Properties().Listed {
		out.Tokens = &Tokens{Always: tokens(len(s.Name) + len(s.Description)), OnOpen: tokens(len(s.Text))}
		out.add(main, slices.Concat(s.problems, s.lintName(), s.lintKeys(), s.lintBody())...)
	} else {
		out.add(main, s.problems...)
	}
	links := newLinkChecker(s)
	for page := range s.pages() {
		if page.name != main {
			out.Tokens.OnDemand += tokens(len(page.text))
		}
		out.add(page.name, links.check(page)...)
	}
	out.sort()
	return out
}

func (r *Review) add(file string, problems ...Problem) {
	for _, p := range problems {
		p.File = file
		r.Problems = append(r.Problems, p)
	}
}

func (r *Review) sort() {
	slices.SortStableFunc(r.Problems, func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
}

// shownDir is the folder of s as the user would type it: within the repository
// for a fetched skill, and otherwise from the current folder if it lies below.
func (s *Skill) shownDir() string {
	dir, base := filepath.Dir(s.File), s.checkout.Tree
	if base.Dir == "" {
		base, _ = filetree.Open(".")
	}
	if name, ok := base.Name(dir); ok {
		return name
	}
	return filepath.ToSlash(dir)
}
