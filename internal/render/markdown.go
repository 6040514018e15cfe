package render

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// markdownLimit keeps a document within a GitHub comment, of 65,536 characters.
const markdownLimit = 60_000

// WriteMarkdown writes docs as GitHub's Markdown. Detail sections are folded. Those that would
// not fit in a GitHub comment are left out, and a line says so.
func WriteMarkdown(w io.Writer, docs ...Document) error {
	type block struct {
		text   string
		detail bool
	}
	var blocks []block
	room := markdownLimit
	add := func(text string, detail bool) {
		blocks = append(blocks, block{text, detail})
		if !detail {
			room -= len(text)
		}
	}
	for _, d := range docs {
		add(enclose("## ", markdownText(d.Title), "\n\n")+enclose("", markdownText(d.Subtitle), "\n\n"), false)
		for _, s := range d.shown() {
			text, err := markdownSection(s)
			if err != nil {
				return err
			}
			add(text, s.Detail)
		}
	}
	var out strings.Builder
	leftOut := 0
	for _, b := range blocks {
		if b.detail {
			if len(b.text) > room {
				leftOut++
				continue
			}
			room -= len(b.text)
		}
		out.WriteString(b.text)
	}
	if leftOut > 0 {
		fmt.Fprintf(&out, "Sections of detail left out to fit a comment: %d. The HTML report has them.\n", leftOut)
	}
	_, err := io.WriteString(w, strings.TrimRight(out.String(), "\n")+"\n")
	return err
}

func markdownSection(s Section) (string, error) {
	var b strings.Builder
	for _, item := range s.Items {
		b.WriteString(markdownItem(item))
	}
	if err := markdownTable(&b, s.Table); err != nil {
		return "", err
	}
	for _, note := range s.Notes {
		b.WriteString(enclose("<sub>", markdownText(note), "</sub>\n\n"))
	}
	if s.Detail {
		return "<details>\n<summary>" + unlink().Replace(html.EscapeString(Line(s.Title))) + "</summary>\n\n" + b.String() + "</details>\n\n", nil
	}
	return enclose("### ", markdownText(s.Title), "\n\n") + b.String(), nil
}

func markdownItem(item Item) string {
	label, text := markdownText(item.Label), markdownText(item.Text)
	if label != "" && text != "" {
		label += ":"
	}
	return enclose("", strings.TrimSpace(enclose("**", label, "** ")+text), "\n\n") + fenced(Clean(item.Quote)) +
		enclose("", markdownText(item.Advice), "\n\n") + fenced(Line(item.Command))
}

func markdownTable(b *strings.Builder, t Table) error {
	if len(t.Rows) == 0 {
		return nil
	}
	align := make(tw.Alignment, len(t.Columns))
	head := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		align[i], head[i] = c.align(), markdownText(c.Name)
	}
	table := tablewriter.NewTable(b, tablewriter.WithRenderer(renderer.NewMarkdown()), verbatim(align))
	table.Header(head)
	for _, cells := range t.Rows {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = markdownText(cell.Text)
			if cell.Tone != "" {
				row[i] = enclose("**", row[i], "**")
			}
		}
		if err := table.Append(row); err != nil {
			return err
		}
	}
	defer b.WriteString("\n")
	return table.Render()
}

func enclose(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

// fenced returns text as a block of code that nothing in it can close.
func fenced(text string) string {
	longest, run := 2, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1) + "\n"
	return enclose(fence, strings.TrimRight(text, "\n"), "\n"+fence+"\n")
}

var (
	// markup matches text up to a character that Markdown would take as syntax. An underscore
	// inside a word is not syntax, so a name such as old_skill is not escaped.
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("[\\\\`*\\[\\]|~#$]|\\b_+|_+\\b|://|www\\.|^[-+=]+( |$)|^\\d+[.)]( |$)")
	})
	punctuation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[[:punct:]]`) })
	entities    = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;") })
	// unlink keeps an agent's "@name" from notifying that person.
	unlink = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("@", "@&#8203;") })
)

func markdownText(text string) string {
	text = markup().ReplaceAllStringFunc(strings.TrimSpace(Line(text)), func(match string) string {
		return punctuation().ReplaceAllString(match, `\$0`)
	})
	return unlink().Replace(entities().Replace(text))
}
