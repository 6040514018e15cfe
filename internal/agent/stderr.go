package agent

import (
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/record"
)

// tail returns the end of a file.
func tail(file *os.File) string {
	const size = 64 << 10
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(from(file, max(0, info.Size()-size)), size))
	return string(data)
}

// WithoutTracing returns stderr less the lines that an agent printed only to be measured.
func WithoutTracing(stderr string) string {
	lines := strings.SplitAfter(stderr, "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "codex_otel.trace_safe") }), "")
}

// lastWords returns the last lines of stderr, less stack traces and the
// notices that agents print on every start.
func lastWords(stderr string) string {
	const lines = 3
	var words []string
	for line := range strings.Lines(printable.WithoutEscapes(WithoutTracing(stderr))) {
		line = strings.TrimSpace(line)
		notice := func(start string) bool { return strings.HasPrefix(line, start) }
		if len(line) > 2 && !slices.ContainsFunc([]string{"at ", "Warning:", "WARNING:", "YOLO mode", "Reading prompt", "Ripgrep is"}, notice) {
			words = append(words, line)
		}
	}
	return strings.Join(words[max(0, len(words)-lines):], "\n")
}

// exitFailure explains an exit code that the stream does not.
func exitFailure(code int, stderr string) record.Stop {
	const notRunnable, notFound = 126, 127
	message := strings.TrimSuffix("exit code "+strconv.Itoa(code)+": "+lastWords(stderr), ": ")
	if code == notRunnable || code == notFound {
		return stopped(record.CauseSetup, message)
	}
	stop := failure(lastWords(stderr), 0)
	stop.Detail = stopped(stop.Cause, message).Detail
	return stop
}

// lastLineWith returns the last line of text that holds mark, or "".
func lastLineWith(text, mark string) string {
	at := strings.LastIndex(text, mark)
	if at < 0 {
		return ""
	}
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:at], '\n')+1:], "\n")
	return line
}
