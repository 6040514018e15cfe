package secret

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
)

// A keyFormat is a kind of key that its issuer marks with a prefix. Searching for
// the prefix first is some hundred times faster than one regexp for them all.
type keyFormat struct {
	prefix string
	whole  func() *regexp.Regexp
}

func newKeyFormat(prefix, rest string) keyFormat {
	return keyFormat{prefix, sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^" + regexp.QuoteMeta(prefix) + rest)
	})}
}

var keyFormats = []keyFormat{
	newKeyFormat("sk-", `(?:(?:ant|proj|or|svcacct)-[\w-]{16,}|[A-Za-z0-9]{32,})`),
	newKeyFormat("AIza", `[\w-]{35}`),
	newKeyFormat("ya29.", `[\w.-]{20,}`),
	newKeyFormat("ghp_", `\w{30,}`),
	newKeyFormat("gho_", `\w{30,}`),
	newKeyFormat("ghs_", `\w{30,}`),
	newKeyFormat("github_pat_", `\w{30,}`),
	newKeyFormat("glpat-", `[\w-]{20,}`),
	newKeyFormat("AKIA", `[A-Z0-9]{16}\b`),
	newKeyFormat("xox", `[abps]-[\w-]{20,}`),
	newKeyFormat("hf_", `[A-Za-z0-9]{30,}`),
	newKeyFormat("npm_", `[A-Za-z0-9]{36}`),
	newKeyFormat("eyJ", `[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`),
	newKeyFormat("-----BEGIN ", `[A-Z ]*PRIVATE KEY-----(?:[A-Za-z0-9+/=\s]|\\+[nr])+-----END [A-Z ]*PRIVATE KEY-----`),
}

// maxKey bounds the text that is matched after a prefix.
const maxKey = 16 << 10

func blankKeyFormats(text string) string {
	for _, s := range keyFormats {
		text = replaceAt(text, s.prefix, Blank, func(rest string) int {
			return len(s.whole().FindString(rest[:min(len(rest), maxKey)]))
		})
	}
	return text
}

// replaceAt calls length wherever prefix starts a word, and replaces that many bytes.
func replaceAt(text, prefix, with string, length func(rest string) int) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		i := strings.Index(text[at:], prefix)
		if i < 0 {
			break
		}
		at += i
		n := 0
		if startsWord(text, at) {
			n = length(text[at:])
		}
		if n > 0 {
			out.WriteString(text[done:at])
			out.WriteString(with)
			done = at + n
		}
		at += max(n, len(prefix))
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// startsWord reports whether a word starts at the offset. That includes the place
// after an escape such as "\n" in a JSON string.
func startsWord(text string, at int) bool {
	return at == 0 || !isWord(text[at-1]) || at > 1 && text[at-2] == '\\'
}

func isWord(c byte) bool {
	return c == '_' || c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// maxPiece bounds the memory of Copy.
const maxPiece = 1 << 20

// Copy copies src to dst with its secrets blanked.
func (s *Scrubber) Copy(dst io.Writer, src io.Reader) error {
	pieces := bufio.NewScanner(src)
	pieces.Buffer(make([]byte, 32<<10), 2*maxPiece)
	pieces.Split(splitPieces)
	for pieces.Scan() {
		if _, err := io.WriteString(dst, s.String(pieces.Text())); err != nil {
			return err
		}
	}
	return pieces.Err()
}

// splitPieces is a bufio.SplitFunc that avoids cutting a secret in two. It cuts after
// a line, but not within a private key. A very long line is cut after a space or a
// quote.
func splitPieces(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	if !atEOF {
		end = bytes.LastIndexByte(data, '\n') + 1
		if key := bytes.LastIndex(data[:end], []byte("-----BEGIN ")); key >= 0 && len(data)-key < maxKey {
			end = bytes.LastIndexByte(data[:key], '\n') + 1
		}
	}
	if end == 0 && len(data) >= maxPiece {
		end = bytes.LastIndexAny(data, ` "\`) + 1
		if end == 0 {
			end = len(data)
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}
