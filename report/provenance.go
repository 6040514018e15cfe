package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/shell"
	"github.com/bench/bench/record"
)

// provenance is what is needed to repeat the experiment.
func (r *Report) provenance() render.Section {
	e := r.Recording.Experiment
	s := render.Section{Title: "Repeat it", Detail: true, Table: render.Table{Columns: render.Words("input", "what was used")}}
	if len(e.Args) > 0 {
		command := "bench"
		for _, arg := range e.Args {
			command += " " + quoteArgument(arg)
		}
		s.Items = append(s.Items, render.Item{Text: "To run it again, from the folder where it was first run:", Command: command})
	}
	if !e.Foreign() {
		s.Items = append(s.Items, render.Item{Text: "To check these figures against the transcripts, with no agent:", Command: "bench replay " + quote(r.Recording.Dir)})
	} else {
		s.Items = append(s.Items, render.Item{Text: "bench did not make this recording, so it knows little of how it was made."})
	}
	add := func(name string, parts ...string) {
		if value := prose.Join(", ", parts...); value != "" {
			s.Table.Add(render.Texts(name, value)...)
		}
	}
	add("suite", e.Suite.Name, origin(e.Suite.Origin, e.Suite.Name))
	if t := e.Target; t != nil {
		add("target", t.Repo, t.Ref, t.Commit)
		add("build", t.Build)
	}
	for _, a := range e.Agents {
		add("agent", prose.Join(" ", a.Name, a.Version), a.Model, a.Command)
	}
	for _, c := range e.Conditions {
		for _, g := range c.Guidance {
			add(c.Name, prose.Join(" ", string(g.Kind), g.Name), origin(g.Origin, g.Name))
		}
	}
	add("judge", e.Judge)
	if !e.Foreign() {
		add("design", design(e.Design), "seed "+strconv.FormatUint(e.Design.Seed, 10))
		add("sandbox", e.Sandbox)
		add("recorded", e.Created.UTC().Format(time.RFC3339), "bench "+e.Bench)
	}
	return s
}

func origin(o record.Origin, name string) string {
	if o.Source == name {
		return o.Hash
	}
	return prose.Join(", ", o.Source, o.Hash)
}

func design(d record.Design) string {
	if d.Auto {
		return fmt.Sprintf("runs until settled, within %d blocks", d.MaxBlocks)
	}
	return prose.Count(d.Runs, "run") + " per task and condition"
}

// quoteArgument quotes a flag's value alone. A shell expands no "~" after "=".
func quoteArgument(arg string) string {
	flag, value, ok := strings.Cut(arg, "=")
	if !ok || !strings.HasPrefix(flag, "--") {
		return quote(arg)
	}
	value = quote(value)
	if strings.HasPrefix(value, "~/") {
		return quote(flag) + " " + value
	}
	return quote(flag) + "=" + value
}

// quote makes text one word for a shell. A home folder becomes "~", which a
// shell expands only outside the quotes.
func quote(text string) string {
	cleaned := render.Line(text)
	rest, home := strings.CutPrefix(cleaned, "~/")
	if !home || strings.HasPrefix(text, "~") {
		rest, home = cleaned, false
	}
	quoted := shell.Quote(rest)
	if home {
		return "~/" + quoted
	}
	return quoted
}
