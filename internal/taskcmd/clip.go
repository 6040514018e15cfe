package taskcmd

import (
	"fmt"
	"strings"
)

// Clip keeps about size bytes from the two ends of text, and says what it cut.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	half := size / 2
	clipped := fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:half], len(text)-2*half, text[len(text)-half:])
	return strings.ToValidUTF8(clipped, "")
}
