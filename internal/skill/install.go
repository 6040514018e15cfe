package skill

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bench/bench/internal/answers"
	"github.com/bench/bench/internal/filetree"
)

// loadFiles completes guidance whose main file has been read: it follows the imports,
// lists the files that an agent may see, and hashes them all.
func (s *Skill) loadFiles() error {
	digest := filetree.NewDigest()
	digest.AddText(string(s.Kind), s.Written)
	if s.Properties().InRulesFile && s.File != "" {
		s.followImports(s.project())
		for _, file := range s.Imports {
			digest.AddText(file.Name, file.Text)
		}
	}
	if s.Dir != "" {
		tree := filetree.Tree{Dir: s.Dir}
		if err := s.listFiles(tree); err != nil {
			return err
		}
		if err := digest.AddFiles(tree, s.files); err != nil {
			return err
		}
	}
	s.Origin.Hash = digest.Sum()
	return nil
}

func (s *Skill) listFiles(tree filetree.Tree) error {
	listed, err := answers.InSkill(tree, s.Text, s.privateFiles())
	if err != nil {
		return err
	}
	s.files = slices.DeleteFunc(listed.Visible, func(f filetree.File) bool { return f.Name == filepath.Base(s.File) })
	s.Withheld, s.Private = listed.Withheld, listed.Private
	return nil
}

// Install writes what an agent may see into dir, which it makes if need be. The
// main file is written as Text has it, and links become copies.
func (s *Skill) Install(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range s.files {
		if err := s.installFile(root, f); err != nil {
			return err
		}
	}
	return root.WriteFile(s.Properties().MainFile(s.Name), []byte(s.Text), 0o644)
}

func (s *Skill) installFile(root *os.Root, f filetree.File) error {
	if err := root.MkdirAll(path.Dir(f.Name), 0o755); err != nil {
		return err
	}
	mode := os.FileMode(0o644)
	if f.Mode&0o100 != 0 {
		mode = 0o755
	}
	file, err := root.OpenFile(f.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	return errors.Join(filetree.Tree{Dir: s.Dir}.Copy(file, f), file.Close())
}
