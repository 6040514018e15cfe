package console

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bench/bench/internal/printable"
)

const planWidth = 80

// hang wraps text to the right of a label.
func hang(label, text string) string {
	var b strings.Builder
	line := label
	for _, word := range strings.Fields(printable.Text(text)) {
		if len(line) > len(label) && utf8.RuneCountInString(line+word) >= planWidth {
			b.WriteString(line + "\n")
			line = strings.Repeat(" ", len(label))
		}
		line += " " + word
	}
	return b.String() + line + "\n"
}

func join[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func tokens(n float64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM tokens", n/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.0fk tokens", n/1e3)
	}
	return fmt.Sprintf("%.0f tokens", n)
}

func duration(d time.Duration) string {
	if d >= 10*time.Minute {
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	}
	return max(d.Round(time.Second), time.Second).String()
}
