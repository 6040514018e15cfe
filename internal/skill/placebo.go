package skill

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// Placebo returns guidance of the same kind and length as s that teaches
// nothing, to tell the effect of its content from that of having any.
func Placebo(s *Skill) *Skill {
	// The agent sees the name, so it must not say "placebo". The checksum keeps the
	// placebos of several skills apart.
	name, head := fmt.Sprintf("working-notes-%04x", crc32.ChecksumIEEE([]byte(s.Name))&0xffff), ""
	if s.Properties().Listed {
		head = header(name, strings.TrimSpace(filler("Notes on this workspace. ", len(s.Description))))
	} else {
		name += ".md"
	}
	placebo := fromText(s.Kind, name, head+filler("# Notes\n\n", len(s.Text)-len(head)-1)+"\n")
	placebo.Origin.Source = "placebo"
	return placebo
}

// neutral sentences are true of any project, and ask for nothing.
var neutral = []string{
	"A project is made of files, which are kept in folders.",
	"Some files are long and others are short.",
	"Each file has a name, and most names end in an extension.",
	"A folder may hold other folders.",
	"People add files over time, and now and then remove one.",
	"Text is arranged in lines, and lines are made of characters.",
	"Two projects seldom have the same layout.",
	"A file has a size, which is counted in bytes.",
	"Older files and newer files often sit side by side.",
	"Names were chosen by whoever made the file.",
	"The order of files in a folder carries no meaning.",
}

// filler continues start with neutral sentences up to size bytes.
func filler(start string, size int) string {
	var b strings.Builder
	b.WriteString(start)
	for i := 0; b.Len() < size; i++ {
		b.WriteString(neutral[i%len(neutral)] + " ")
	}
	return b.String()[:max(size, len(start))]
}
