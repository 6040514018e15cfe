package skill

import (
	"context"
	"maps"
	"slices"
)

// A Graph says which skills refer to which.
type Graph struct {
	Nodes []string `json:"nodes"` // sorted
	Edges []Edge   `json:"edges"` // sorted
	// Cycles holds the shortest cycle through each edge that is on one, starting
	// at its first name. All cycles would be too many to list.
	Cycles [][]string `json:"cycles"`
	// Skipped says which skills could not be read.
	Skipped []string `json:"skipped,omitempty"`
}

// An Edge is one skill's reference to another.
type Edge struct {
	From     string    `json:"from"`
	To       string    `json:"to"`
	Mentions []Mention `json:"mentions"`
}

// GraphOf returns the graph of the skills at a source. Skills of one name are
// one node.
func GraphOf(ctx context.Context, source string) (*Graph, error) {
	found, err := readAll(ctx, source)
	if err != nil {
		return nil, err
	}
	g := &Graph{Edges: []Edge{}}
	byName := map[string][]*Skill{}
	for _, r := range found {
		if r.err == nil {
			byName[r.skill.Name] = append(byName[r.skill.Name], r.skill)
		} else {
			g.Skipped = append(g.Skipped, r.err.Error())
		}
	}
	if len(byName) == 0 {
		return nil, found[0].err
	}
	g.Nodes = slices.Sorted(maps.Keys(byName))
	index := newNameIndex(byName)
	for _, from := range g.Nodes {
		mentions := index.mentionsBy(byName[from])
		for _, to := range slices.Sorted(maps.Keys(mentions)) {
			g.Edges = append(g.Edges, Edge{from, to, mentions[to]})
		}
	}
	g.Cycles = g.findCycles()
	return g, nil
}

// edgesBy groups the edges by one of their ends.
func (g *Graph) edgesBy(end func(Edge) string) map[string][]Edge {
	groups := map[string][]Edge{}
	for _, e := range g.Edges {
		groups[end(e)] = append(groups[end(e)], e)
	}
	return groups
}

// Outgoing groups the edges by the skill that they start from.
func (g *Graph) Outgoing() map[string][]Edge { return g.edgesBy(func(e Edge) string { return e.From }) }

// Incoming groups the edges by the skill that they lead to.
func (g *Graph) Incoming() map[string][]Edge { return g.edgesBy(func(e Edge) string { return e.To }) }

func (g *Graph) findCycles() [][]string {
	cycles := [][]string{}
	out, in := g.Outgoing(), g.Incoming()
	for _, start := range g.Nodes {
		previous := shortestPaths(start, out)
		for _, closing := range in[start] {
			if _, reached := previous[closing.From]; !reached {
				continue
			}
			cycle := []string{start}
			for at := closing.From; at != start; at = previous[at] {
				cycle = append(cycle, at)
			}
			slices.Reverse(cycle)
			first := slices.Index(cycle, slices.Min(cycle))
			cycles = append(cycles, slices.Concat(cycle[first:], cycle[:first]))
		}
	}
	slices.SortFunc(cycles, slices.Compare)
	return slices.CompactFunc(cycles, slices.Equal)
}

// shortestPaths maps each node that start reaches to the one before it.
func shortestPaths(start string, out map[string][]Edge) map[string]string {
	previous := map[string]string{start: ""}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, e := range out[queue[0]] {
			if _, seen := previous[e.To]; !seen {
				previous[e.To], queue = e.From, append(queue, e.To)
			}
		}
	}
	return previous
}
