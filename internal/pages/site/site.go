// Package site writes reports as a static site: an index, a page for each
// experiment, and badges. Its links are relative, so it works on any host and from disk.
package site

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/report"
)

// IndexFile is the page that a site opens with.
const IndexFile = "index.html"

const (
	badgeFile = "badge.svg"
	badgesDir = "badges"
)

// Write writes the site of reports, which are newest first, into dir.
func Write(dir, title string, reports []*report.Report) error {
	if len(reports) == 0 {
		return errors.New("no experiment matches, so there is nothing to publish")
	}
	files := []file{{".nojekyll", func(io.Writer) error { return nil }}, {badgeFile, newBadge(reports[0]).write}}
	addresses := map[*report.Report]string{}
	taken := names{badgesDir: true}
	// Oldest first, so that a new experiment never takes an address that is already public.
	for i := len(reports) - 1; i >= 0; i-- {
		r := reports[i]
		address := taken.claim(caption.Folder(r.Recording))
		addresses[r] = path.Join(address, IndexFile)
		as := func(format string) func(io.Writer) error {
			return func(w io.Writer) error { return r.Write(w, format, report.Options{Index: "../" + IndexFile}) }
		}
		files = append(files, file{addresses[r], as("html")}, file{path.Join(address, "report.json"), as("json")},
			file{path.Join(address, "runs.csv"), as("csv")}, file{path.Join(address, badgeFile), newBadge(r).write})
	}
	all := allSeries(reports)
	for _, s := range all {
		files = append(files, file{s.badgePath, newBadge(s.reports[0]).write})
	}
	page := render.Page{Docs: []render.Document{index(title, reports, addresses, all)}}
	return replace(dir, append(files, file{IndexFile, func(w io.Writer) error { return render.WriteHTML(w, page) }}))
}

// names holds the addresses that are taken, so that no two experiments get the same one.
type names map[string]bool

func (taken names) claim(name string) string {
	const longest = 50 // runes, of which a file's name has room for 63
	slug := []rune(cmp.Or(render.Slug(name), "experiment"))
	name = string(slug[:min(len(slug), longest)])
	address := name
	for n := 2; taken[address]; n++ {
		address = fmt.Sprintf("%s-%d", name, n)
	}
	taken[address] = true
	return address
}
