package skills

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/skill"
)

// maxMatrix is the most skills whose matrix a terminal can show.
const maxMatrix = 30

// Graph draws g for a terminal: a tree, the cycles, the skills with no edges, and a matrix.
func Graph(g *skill.Graph) (string, error) {
	var b strings.Builder
	out, in := g.Outgoing(), g.Incoming()
	var roots, linked, alone []string
	for _, name := range g.Nodes {
		if len(out[name])+len(in[name]) == 0 {
			alone = append(alone, name)
			continue
		}
		linked = append(linked, name)
		if len(in[name]) == 0 {
			roots = append(roots, name)
		}
	}
	t := tree{&b, out, map[string]bool{}}
	for _, name := range slices.Concat(roots, linked) {
		if !t.drawn[name] && len(out[name]) > 0 {
			b.WriteString(name + "\n")
			t.draw([]string{name}, "")
			b.WriteString("\n")
		}
	}
	for _, cycle := range g.Cycles {
		fmt.Fprintf(&b, "Cycle: %s -> %s\n", strings.Join(cycle, " -> "), cycle[0])
	}
	if len(g.Cycles) == 0 {
		b.WriteString("No cycles.\n")
	}
	if len(alone) > 0 {
		fmt.Fprintf(&b, "On their own: %s\n", strings.Join(alone, ", "))
	}
	err := writeMatrix(&b, linked, out)
	return b.String(), err
}

// A tree draws the skills that each skill refers to. A skill that is met again is
// named, and its references are not repeated.
type tree struct {
	*strings.Builder
	out   map[string][]skill.Edge
	drawn map[string]bool
}

// draw writes what lies below the last skill of path.
func (t tree) draw(path []string, indent string) {
	name := path[len(path)-1]
	t.drawn[name] = true
	for i, e := range t.out[name] {
		branch, below := "├── ", "│   "
		if i == len(t.out[name])-1 {
			branch, below = "└── ", "    "
		}
		fmt.Fprintf(t, "%s%s%s (%s)", indent, branch, e.To, mentions(e))
		switch {
		case slices.Contains(path, e.To):
			t.WriteString(", a cycle\n")
		case t.drawn[e.To] && len(t.out[e.To]) > 0:
			t.WriteString(", as above\n")
		default:
			t.WriteString("\n")
			t.draw(append(path, e.To), indent+below)
		}
	}
}

func mentions(e skill.Edge) string {
	ways := make([]string, len(e.Mentions))
	for i, mention := range e.Mentions {
		ways[i] = string(mention)
	}
	return strings.Join(ways, ", ")
}

func writeMatrix(b *strings.Builder, names []string, out map[string][]skill.Edge) error {
	if len(names) > maxMatrix {
		fmt.Fprintf(b, "\nThere is no matrix for more than %d linked skills; --format json has every edge.\n", maxMatrix)
	}
	if len(names) == 0 || len(names) > maxMatrix {
		return nil
	}
	// A table that is too wide would have its names wrapped, so a large matrix is
	// written in parts that each fit a terminal.
	const heading, lineWidth, numberWidth = "row refers to column", 80, 4
	nameWidth := len(heading)
	for _, name := range names {
		nameWidth = max(nameWidth, len(name)+numberWidth)
	}
	for columns := range slices.Chunk(names, max(1, (lineWidth-nameWidth)/numberWidth)) {
		part := render.Table{Columns: render.Words(heading)}
		for _, to := range columns {
			part.Columns = append(part.Columns, render.Figures(strconv.Itoa(slices.Index(names, to)+1))...)
		}
		for i, from := range names {
			row := append([]string{fmt.Sprintf("%d %s", i+1, from)}, make([]string, len(columns))...)
			for _, e := range out[from] {
				if column := slices.Index(columns, e.To); column >= 0 {
					row[1+column] = "x"
				}
			}
			part.Add(render.Texts(row...)...)
		}
		b.WriteString("\n")
		if err := writeTable(b, part); err != nil {
			return err
		}
	}
	return nil
}

// Mermaid writes g as a flowchart. Nodes are numbered, since a name such as
// "end" is a keyword there.
func Mermaid(g *skill.Graph) string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	ids := map[string]int{}
	for i, name := range g.Nodes {
		ids[name] = i + 1
		fmt.Fprintf(&b, "    s%d[\"%s\"]\n", i+1, strings.NewReplacer(`"`, "#quot;", "<", "#lt;").Replace(name))
	}
	for _, e := range g.Edges {
		fmt.Fprintf(&b, "    s%d --> s%d\n", ids[e.From], ids[e.To])
	}
	return b.String()
}
