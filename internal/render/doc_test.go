package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

var key = "sk-ant-" + strings.Repeat("a1", 20)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m":                 "red",
		"\x1b]8;;http://x\x1b\\link":           "link",
		"\x1b]0;never ended\nnext":             "0;never ended\nnext",
		"a\rb\x00\x07\u009b\u202ec\t\n":        "abc\t\n",
		"caf\xe9":                              "caf\uFFFD",
		key[:12] + "\x1b[0m" + key[12:] + " x": "[redacted] x",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestClipShowsNoPartOfAKey(t *testing.T) {
	pem := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIEvQIBADANBgkq\n", 200) + "-----END PRIVATE KEY-----"
	text := strings.Repeat(strings.Repeat("é", 900)+" "+key+" "+pem+"\n", 20)
	for limit := 1; limit < 12_000; limit += 601 {
		got, cut := Clip(text, limit)
		if !cut || strings.Contains(got, "sk-") || strings.Contains(got, "MII") || !utf8.ValidString(got) || len(got) > limit+len("…") {
			t.Fatalf("Clip at %d = %q", limit, got)
		}
	}
	if got, cut := Clip("short", 5); got != "short" || cut {
		t.Errorf("Clip of what fits = %q, %v", got, cut)
	}
}

func TestMarkdownText(t *testing.T) {
	for text, want := range map[string]string{
		"old_skill -31%":      "old_skill -31%",
		"a|b\nc":              `a\|b c`,
		"_a_ *b* `c` ~d~ $e$": "\\_a\\_ \\*b\\* \\`c\\` \\~d\\~ \\$e\\$",
		"![x](http://h/p)":    `!\[x\](http\:\/\/h/p)`,
		"<img> &amp; @name":   "&lt;img&gt; &amp;amp; @&#8203;name",
		"# a":                 `\# a`,
		"- a":                 `\- a`,
		"1. a":                `1\. a`,
	} {
		if got := markdownText(text); got != want {
			t.Errorf("markdownText(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	d := Document{Lead: []Section{{Items: []Item{{Text: "the answer"}}}}}
	for range 100 {
		d.Sections = append(d.Sections, Section{Title: "detail", Detail: true, Items: []Item{{Text: strings.Repeat("word ", 400)}}})
	}
	d.Sections = append(d.Sections, Section{Items: []Item{{Text: "a last warning"}}})
	var b strings.Builder
	if err := WriteMarkdown(&b, d); err != nil {
		t.Fatal(err)
	}
	if got := b.String(); len(got) > 65_536 || !strings.Contains(got, "a last warning") || !strings.Contains(got, "left out to fit a comment: 71.") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-200:])
	}
}

func text(t *testing.T, d Document, terminal Terminal) string {
	t.Helper()
	var b strings.Builder
	if err := WriteText(&b, d, terminal); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTextTable(t *testing.T) {
	table := Table{Columns: append(Words("name"), Figures("p95 (ms)", "n")...)}
	table.Add(Cell{Text: "日本語"}, Cell{Text: "1.5", Tone: Good}, Cell{Text: "12"})
	table.Add(Texts("a\nb", "10", "3")...)
	d := Document{Sections: []Section{{Title: "Times", Table: table}}}
	const want = "Times\nname    p95 (ms)   n\n日本語       1.5  12\na b           10   3\n"
	if got := text(t, d, Terminal{}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	coloured := text(t, d, Terminal{Color: true})
	if !strings.Contains(coloured, "\x1b[32m1.5\x1b[0m") || Clean(coloured) != want {
		t.Errorf("in colour: %q", coloured)
	}
}

func TestWideTableLosesOnlySpareColumns(t *testing.T) {
	table := Table{Columns: Words("name")}
	row := Texts("a name of several words that goes on for rather a long while")
	for _, letter := range "abcdefghij" {
		table.Columns = append(table.Columns, Column{Name: string(letter), Figures: true, Spare: letter == 'j'})
		row = append(row, Cell{Text: strings.Repeat(string(letter), 6) + " to " + string(letter)})
	}
	table.Add(row...)
	got := text(t, Document{Sections: []Section{{Table: table}}}, Terminal{})
	for i, cell := range row[1:] {
		if strings.Contains(got, cell.Text) == table.Columns[i+1].Spare {
			t.Errorf("%q is wrongly shown or hidden in\n%s", cell.Text, got)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWritersReportFailure(t *testing.T) {
	d := Document{Sections: []Section{{Table: Table{Columns: Words("a"), Rows: [][]Cell{Texts("b")}}}}}
	for i, err := range []error{WriteText(fullDisk{}, d, Terminal{}), WriteMarkdown(fullDisk{}, d), WriteHTML(fullDisk{}, Page{Docs: []Document{d}})} {
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("writer %d returned %v", i, err)
		}
	}
}

// FuzzWriters puts the same text everywhere that text can go. It must not
// change a page's elements or a table's shape, or pass the edge of a terminal.
func FuzzWriters(f *testing.F) {
	for _, seed := range []string{"</script><img src=x>", "a|b\n|c|", "\x1b[2J\x1b]0;x\a", "\\", `"\"`, "```\n# a", "\xff\x00", strings.Repeat("長", 200), "a\\|b", " "} {
		f.Add(seed)
	}
	document := func(s string) Document {
		table := Table{Columns: append(Words(s, s), Figures(s)...), Rows: [][]Cell{Texts(s, s, s)}}
		return Document{Title: s, Subtitle: s, Sections: []Section{{Title: s, Items: []Item{{Label: s, Text: s, Quote: s, Advice: s}}, Table: table, Notes: []string{s}}}}
	}
	elements := func(t *testing.T, s string) int {
		var b bytes.Buffer
		if err := WriteHTML(&b, Page{Docs: []Document{document(s)}}); err != nil {
			t.Fatal(err)
		}
		return bytes.Count(b.Bytes(), []byte("<"))
	}
	escaped := regexp.MustCompile(`\\.`)
	f.Fuzz(func(t *testing.T, s string) {
		for line := range strings.Lines(text(t, document(s), Terminal{})) {
			if displaywidth.String(line) > width || strings.ContainsAny(line, "\x1b\r\a") {
				t.Errorf("text has the line %q", line)
			}
		}
		if s != "" && elements(t, s) != elements(t, "word") {
			t.Errorf("%q changes the elements of a page", s)
		}
		var b strings.Builder
		if err := markdownTable(&b, document(s).Sections[0].Table); err != nil {
			t.Fatal(err)
		}
		if bars := strings.Count(escaped.ReplaceAllString(b.String(), ""), "|"); bars != 12 {
			t.Errorf("the Markdown table has %d bars:\n%s", bars, &b)
		}
		var got []string
		data, err := new(JSON).Marshal([]string{s, s})
		if err = errors.Join(err, json.Unmarshal(data, &got)); err != nil || got[1] != Clean(s) {
			t.Errorf("JSON of %q is %s (%v)", s, data, err)
		}
	})
}
