package render

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var (
	//go:embed page.html
	templates embed.FS
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// A Page is one HTML file that needs nothing else.
type Page struct {
	Docs []Document
	// Index is the address of a page to link back to.
	Index string
	// Style and Script serve the sections' widgets, and are trusted.
	Style, Script string
}

const (
	// foldedRows is how much of a table shows before the reader asks for all.
	// The browser lays out only those, which is what opens a large page quickly.
	foldedRows = 40
	// filteredRows is the size above which a table is worth a filter.
	filteredRows = 12
)

// An anchored section has an address within its page.
type anchored struct {
	Section
	ID string
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"clean": Clean, "line": Line, "anchor": anchor, "rows": htmlRows,
		"filtered": func(t Table) bool { return len(t.Rows) > filteredRows },
		"folded":   func() int { return foldedRows },
	}).ParseFS(templates, "page.html"))
})

// WriteHTML writes p. Its policy lets the browser run our script alone, and fetch nothing.
func WriteHTML(w io.Writer, p Page) error {
	// A browser hashes the script with "\n" line ends, whatever git checked out.
	script := strings.ReplaceAll(pageScript+p.Script, "\r\n", "\n")
	sum := sha256.Sum256([]byte(script))
	out := bufio.NewWriter(w)
	err := pageTemplate().Execute(out, struct {
		Page
		Policy string
		CSS    template.CSS
		JS     template.JS
	}{
		Page:   p,
		Policy: "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
		CSS:    template.CSS(pageStyle + p.Style),
		JS:     template.JS(script),
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// anchor gives the sections of the page's nth document their addresses.
func anchor(n int, sections []Section) []anchored {
	var list []anchored
	for _, s := range slices.DeleteFunc(slices.Clone(sections), Section.Empty) {
		id := Slug(s.Title)
		if n > 0 {
			id += "-" + strconv.Itoa(n+1)
		}
		list = append(list, anchored{s, id})
	}
	return list
}

// Slug returns text as lower-case words joined by hyphens, fit for an address or a file's name.
func Slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(Line(text)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
}

// htmlRows writes a table's body. The template would take ten times as long
// over the tens of thousands of cells of a large report.
func htmlRows(t Table) template.HTML {
	var b strings.Builder
	escape := template.HTMLEscapeString
	for r, row := range t.Rows {
		if r < foldedRows {
			b.WriteString("<tr>")
		} else {
			b.WriteString("<tr hidden>")
		}
		for i, cell := range row {
			class, value, text := string(cell.Tone), "", escape(Line(cell.Text))
			if t.Columns[i].Figures {
				class = strings.TrimSpace("n " + class)
			}
			if t.Columns[i].Code {
				text = "<code>" + text + "</code>"
			}
			if cell.Value != nil {
				value = strconv.FormatFloat(*cell.Value, 'g', 7, 64)
			}
			if cell.Link != "" && !strings.Contains(cell.Link, ":") {
				text = `<a href="` + escape(cell.Link) + `">` + text + "</a>"
			}
			b.WriteString("<td" + enclose(` class="`, escape(class), `"`) + enclose(` data-v="`, value, `"`) + ">" + text + "</td>")
		}
		b.WriteString("</tr>\n")
	}
	return template.HTML(b.String())
}
