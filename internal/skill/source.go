package skill

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/filetree"
	"github.com/bench/bench/internal/guidance"
	"github.com/bench/bench/internal/secret"
)

// A source is where the user says that guidance is.
type source struct {
	text string // as given
	path string // a host path; or a slash path within repo
	repo string // empty for a local source
	// refPath is a ref followed by a path, as in a GitHub URL. Where one ends is
	// not known, since a branch may have slashes.
	refPath string
	name    string // picks one of the skills found
}

// Resolve makes a source absolute if it is a path relative to the folder base, as
// in a suite's file. It returns a remote source as it is.
func Resolve(base, text string) string {
	if s, err := parseSource(base, text); err == nil && s.repo != "" || filepath.IsAbs(text) {
		return text
	}
	return filepath.Join(base, filepath.FromSlash(filetree.Slash(text)))
}

// parseSource reads text, in which a path is relative to base.
func parseSource(base, text string) (source, error) {
	local := func(path string) (string, bool) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(base, path)
		}
		return path, disk.Listed(path)
	}
	if text == "" {
		return source{}, fmt.Errorf("the skill's source is empty; %s", sourceForms)
	}
	if path, ok := local(text); ok {
		return source{text: text, path: path}, nil
	}
	rest, name := text, ""
	if i := strings.LastIndexByte(text, '#'); i > 0 {
		rest, name = text[:i], text[i+1:]
	}
	if path, ok := local(rest); ok {
		return source{text: text, path: path, name: name}, nil
	}
	if s, ok := parseURL(rest); ok {
		s.text = secret.WithoutLogins(text)
		if s.refPath == "" || !guidance.IsSkillFile(s.refPath) { // after a file, "#L10" is a line and no skill's name
			s.name = name
		}
		return s, nil
	}
	// A mistyped local path can look like owner/repo. It is taken for that only if it
	// is no Markdown file and its first part is no local folder.
	if m := shorthand().FindStringSubmatch(rest); m != nil && !strings.EqualFold(filepath.Ext(rest), ".md") {
		if _, ok := local(m[1]); !ok {
			return source{text: text, repo: gitHub(m[1], m[2]), path: m[3], name: m[4] + name}, nil
		}
	}
	return source{}, fmt.Errorf("%s: %w; %s", text, os.ErrNotExist, sourceForms)
}

const sourceForms = "a skill is a file, a folder, a git or GitHub URL, or owner/repo@name"

// shorthand matches owner/repo, then /path or @name.
var shorthand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9-]*)/([\w.-]+)(?:/([^@]*)|@([^/@]+))?$`)
})

var scpLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]+@[\w.-]+:`) })

func gitHub(owner, repo string) string {
	return "https://github.com/" + owner + "/" + strings.TrimSuffix(repo, ".git") + ".git"
}

// IsURL reports whether text names a repository by its address.
func IsURL(text string) bool {
	return strings.Contains(text, "://") || strings.Contains(text, "@") && scpLike().MatchString(text)
}

func parseURL(text string) (source, bool) {
	if strings.HasPrefix(text, "github.com/") {
		text = "https://" + text
	}
	if !IsURL(text) {
		return source{}, false
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return source{repo: text}, true
	}
	parts := strings.SplitN(strings.Trim(u.Path, "/"), "/", 3)
	if len(parts) < 3 {
		return source{repo: text}, true
	}
	view, rest, _ := strings.Cut(parts[2], "/")
	switch host := strings.TrimPrefix(strings.ToLower(u.Host), "www."); {
	case host == "github.com" && (view == "tree" || view == "blob" || view == "raw"):
	case host == "raw.githubusercontent.com":
		rest = parts[2]
	default:
		return source{repo: text}, true
	}
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "refs/heads/"), "refs/tags/")
	return source{repo: gitHub(parts[0], parts[1]), refPath: rest}, true
}
