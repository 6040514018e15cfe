package cli

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/record"
)

// Tail returns the end of a file.
func Tail(file *os.File) string {
	const size = 64 << 10
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(ReadFrom(file, max(0, info.Size()-size)), size))
	return string(data)
}

// lastLines returns the last lines of stderr, less stack traces and the
// notices that agents print on every start.
func lastLines(stderr string) string {
	const lines = 3
	noise := []string{"at ", "Warning:", "WARNING:"}
	for _, f := range formats.All() {
		noise = append(noise, f.StartupNotices...)
	}
	var words []string
	for line := range strings.Lines(printable.WithoutEscapes(formats.WithoutTracing(stderr))) {
		line = strings.TrimSpace(line)
		startsWith := func(start string) bool { return strings.HasPrefix(line, start) }
		if len(line) > 2 && !slices.ContainsFunc(noise, startsWith) {
			words = append(words, line)
		}
	}
	return strings.Join(words[max(0, len(words)-lines):], "\n")
}

// exitFailure explains an exit code that the stream does not.
func exitFailure(code int, stderr string) record.Stop {
	const notRunnable, notFound = 126, 127
	message := strings.TrimSuffix("exit code "+strconv.Itoa(code)+": "+lastLines(stderr), ": ")
	if code == notRunnable || code == notFound {
		return ending.For(record.CauseSetup, message)
	}
	stop := ending.FromError(lastLines(stderr), 0)
	stop.Detail = ending.For(stop.Cause, message).Detail
	return stop
}

// LastLineWith returns the last line of text that holds mark, or "".
func LastLineWith(text, mark string) string {
	at := strings.LastIndex(text, mark)
	if at < 0 {
		return ""
	}
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:at], '\n')+1:], "\n")
	return line
}

// Captures returns the first group of each match, or nil.
func Captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}
