package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

// MarkPaths puts "./" before each value of s that names a file in dir, the folder
// where s was typed. Afterwards the form of a value alone tells the path
// "skills/pdf" from the GitHub repository of that name.
func MarkPaths(s record.Spec, dir string) record.Spec {
	return rewrite(s, func(f setting, text string) string {
		builtin := f.flag == "suite" && slices.Contains(suites.Builtin(), text)
		if f.holds != holdsPath || isPath(text) || builtin || !exists(dir, text) {
			return text
		}
		return "./" + filepath.ToSlash(text)
	})
}

// MapPaths returns a copy of s in which change has been applied to every marked path.
func MapPaths(s record.Spec, change func(path string) string) record.Spec {
	return rewrite(s, func(f setting, text string) string {
		if f.holds != holdsPath || !isPath(text) {
			return text
		}
		path, name := splitName(text)
		path = filepath.ToSlash(change(path))
		if !isPath(path) {
			path = "./" + path
		}
		return path + name
	})
}

// Relocate takes a Spec whose marked paths are relative to the folder from, and
// makes them relative to the folder to.
func Relocate(s record.Spec, from, to string) record.Spec {
	from, to = absolute(from), absolute(to)
	return MapPaths(s, func(path string) string {
		if !filepath.IsAbs(path) {
			path = filepath.Join(from, path)
		}
		if relative, err := filepath.Rel(to, path); err == nil {
			return relative
		}
		return path // it is on another Windows drive
	})
}

// isPath reports whether text has the form of a local path.
func isPath(text string) bool {
	path, _ := splitName(text)
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	return first == "." || first == ".." || filepath.IsAbs(path)
}

// splitName separates a source from the "#name" that picks one skill of it, if
// it has one. A "#" that is followed by a slash is part of a folder's name.
func splitName(source string) (path, name string) {
	i := strings.LastIndexByte(source, '#')
	if i <= 0 || strings.ContainsAny(source[i:], `/\`) {
		return source, ""
	}
	return source[:i], source[i:]
}

// exists reports whether source, with or without its "#name", is a file or folder in dir.
func exists(dir, source string) bool {
	if !filepath.IsAbs(source) {
		source = dir + string(filepath.Separator) + source
	}
	path, _ := splitName(source)
	return disk.Exists(source) || disk.Exists(path)
}

func absolute(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}
