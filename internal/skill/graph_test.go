package skill

import (
	"fmt"
	"testing"
)

func TestWhatCountsAsAMention(t *testing.T) {
	for body, want := range map[string][]Mention{
		"# pdf-forms\n\n# PDF Forms\n\nFill pdf forms.":  nil,
		"Open the PDF, form.pdf, *.pdf or my_pdf_tools.": nil,
		"Start with pdf.":                         {ByName},
		"Use the **PDF** skill.":                  {ByName},
		"Read .claude/skills/documents/SKILL.md.": {ByPath},
		"See [`pdf`](../documents/).":             {ByName, ByPath},
	} {
		g, err := GraphOf(t.Context(), files{"documents/SKILL.md": skillText("pdf", "x"), "pdf-forms/SKILL.md": skillText("pdf-forms", body)}.Write(t))
		must(t, err)
		var edges []Edge
		if want != nil {
			edges = []Edge{{"pdf-forms", "pdf", want}}
		}
		same(t, g.Edges, edges)
	}
}

func TestDependenciesInFrontMatter(t *testing.T) {
	for _, lines := range []string{"requires: one, Two", "metadata:\n  related:\n    - one\n    - two@1.0"} {
		g, err := GraphOf(t.Context(), files{
			"top/SKILL.md": skillText("top\n"+lines, "x"), "one/SKILL.md": skillText("one", "x"), "two/SKILL.md": skillText("two", "x"),
		}.Write(t))
		must(t, err)
		same(t, g.Edges, []Edge{{"top", "one", []Mention{ByDependency}}, {"top", "two", []Mention{ByDependency}}})
	}
}

func TestEveryEdgeOnACycleIsInOne(t *testing.T) {
	g := &Graph{Nodes: []string{"a", "b", "c", "d"}, Edges: []Edge{
		{From: "a", To: "c"}, {From: "b", To: "a"}, {From: "c", To: "a"}, {From: "c", To: "b"}, {From: "c", To: "d"},
	}}
	same(t, g.findCycles(), [][]string{{"a", "c"}, {"a", "c", "b"}})

	// Where all refer to all there are more cycles than could ever be listed.
	g = &Graph{}
	for i := range 40 {
		g.Nodes = append(g.Nodes, fmt.Sprint(i))
		for j := range 40 {
			if i != j {
				g.Edges = append(g.Edges, Edge{From: fmt.Sprint(i), To: fmt.Sprint(j)})
			}
		}
	}
	same(t, len(g.findCycles()), 40*39/2)
}
