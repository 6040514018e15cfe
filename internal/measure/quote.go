package measure

import "strings"

// maxQuote bounds a piece of evidence, in bytes.
const maxQuote = 200

// quote returns the start of text on one line, in backticks. It shares no
// memory with text, which may be part of a huge line.
func quote(text string) string {
	text = strings.TrimSpace(text)
	more := ""
	if len(text) > maxQuote {
		text, more = text[:maxQuote], " ..."
		// Half of a key would no longer be known as one, and so not be blanked.
		if space := strings.LastIndexAny(text, " \t\n"); space > 0 {
			text = text[:space]
		}
	}
	return "`" + strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ") + more + "`"
}

// lineAt returns the line of text that holds the offset, and the text after it.
func lineAt(text string, offset int) (line, rest string) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, rest, _ = strings.Cut(text[start:], "\n")
	return strings.TrimSuffix(line, "\r"), rest
}
