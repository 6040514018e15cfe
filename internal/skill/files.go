package skill

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/record"
)

// maxStored bounds the text of one skill's files in an experiment's header, in bytes.
const maxStored = 1 << 20

// Files returns the files that are installed beside the main one, as a results
// folder stores them. It leaves out node_modules. Text is included up to maxStored
// in all, for the smallest files first.
func (s *Skill) Files() ([]record.GuidanceFile, error) {
	bySize := func(a, b filetree.File) int { return cmp.Compare(a.Size, b.Size) }
	var files []record.GuidanceFile
	room := int64(maxStored)
	for _, f := range slices.SortedStableFunc(slices.Values(s.files), bySize) {
		if filetree.InNodeModules(f.Name) {
			continue
		}
		var content strings.Builder
		if f.Size <= room {
			if err := (filetree.Tree{Dir: s.Dir}).Copy(&content, f); err != nil {
				return nil, err
			}
		}
		file := record.GuidanceFile{Path: f.Name}
		if text := content.String(); textfile.IsText(text) {
			file.Text = strings.ReplaceAll(text, "\r\n", "\n")
			room -= int64(len(text))
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b record.GuidanceFile) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}
