package gitrepo

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/object"
	"golang.org/x/sync/errgroup"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/textfile"
)

// An origin is where a commit came from, which is where to look for its submodules.
type origin struct {
	address string
	local   bool
}

type submodule struct {
	path, to string // in the parent's tree, and in the checkout
	hash     plumbing.Hash
	from     origin
	commit   *object.Commit // nil if it is left empty
}

// parallelFetches is how many submodules are fetched at once.
const parallelFetches = 8

// submodules writes the submodules that the tree top has.
func (x *exporter) submodules(ctx context.Context, top *object.Tree, parent origin, modules []*submodule) error {
	if len(modules) == 0 {
		return nil
	}
	text := ""
	if file, err := top.File(modulesFile); err == nil && file.Size < textfile.MaxSize {
		text, _ = file.Contents()
	}
	addresses := moduleAddresses(text, parent)
	fetches, fetching := errgroup.WithContext(ctx)
	fetches.SetLimit(parallelFetches)
	for _, m := range modules {
		fetches.Go(func() error {
			if err := x.find(fetching, m, parent, addresses[m.path]); err != nil {
				return fmt.Errorf("submodule %s of %s: %w", m.path, parent.address, err)
			}
			return nil
		})
	}
	err := fetches.Wait()
	for _, m := range modules {
		if err == nil && m.commit != nil {
			err = x.commit(ctx, m.commit, m.from, ".", m.to)
		}
	}
	return err
}

// find sets m.commit, or leaves it nil if the submodule is to stay empty. If the
// parent is a local checkout in which the user has not initialised the submodule, it
// is not fetched: the project evidently builds without it.
func (x *exporter) find(ctx context.Context, m *submodule, parent origin, address string) (err error) {
	own := filepath.Join(parent.address, m.path)
	if parent.local && disk.Within(parent.address, disk.Real(own)) {
		if m.commit, err = localCommit(own, m.hash); err == nil {
			m.from = origin{own, true}
			return nil
		}
	}
	dir, local := LocalPath(address)
	switch {
	case address == "", !local && parent.local && isUninitialised(own):
		return nil
	case !local && parent.local && !disk.Exists(own) && len(Uninitialised(parent.address)) > 0:
		// This submodule is not in the revision that the user has checked out. They have
		// left other submodules uninitialised, so assume that this one is not needed either.
		return nil
	case strings.HasPrefix(address, "-") || strings.Contains(address, "::"):
		return fmt.Errorf("%q is not the address of a repository", address)
	case !local:
		m.from = origin{address: address}
		m.commit, err = x.fetch(ctx, address, revision{hash: m.hash.String()})
	case !parent.local:
		return fmt.Errorf("a remote repository may not take files from this machine (%s)", address)
	default:
		m.from = origin{dir, true}
		if m.commit, err = localCommit(dir, m.hash); err != nil {
			return fmt.Errorf("%s: %w; run git submodule update --init --recursive", dir, err)
		}
	}
	return err
}

func localCommit(dir string, hash plumbing.Hash) (*object.Commit, error) {
	repo, err := openLocal(dir)
	if err != nil {
		return nil, err
	}
	return repo.CommitObject(hash)
}

func isUninitialised(dir string) bool {
	return disk.Exists(dir) && !disk.Exists(filepath.Join(dir, ".git"))
}

// Uninitialised returns the slash paths of the remote submodules that the
// checkout at root lacks. Checkout leaves them empty.
func Uninitialised(root string) []string {
	text, _ := textfile.Read(filepath.Join(root, modulesFile))
	var names []string
	for name, address := range moduleAddresses(text, origin{root, true}) {
		dir := filepath.Join(root, name)
		if _, local := LocalPath(address); !local && isUninitialised(dir) {
			names = append(names, name)
		} else if dir := disk.Real(dir); dir != root && disk.Within(root, dir) {
			for _, inner := range Uninitialised(dir) {
				names = append(names, path.Join(name, inner))
			}
		}
	}
	slices.Sort(names)
	return names
}

const modulesFile = ".gitmodules"

// moduleAddresses returns the addresses in a .gitmodules, by path. Like git, it
// passes over a submodule that is set never to be updated.
func moduleAddresses(text string, parent origin) map[string]string {
	var file config.Config
	_ = config.NewDecoder(strings.NewReader(text)).Decode(&file) // what cannot be read declares nothing
	addresses := map[string]string{}
	for _, m := range file.Section("submodule").Subsections {
		address := m.Option("url")
		if strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../") {
			address = joinAddress(parent.upstream(), address)
		}
		if m.Option("update") != "none" {
			addresses[path.Clean(m.Option("path"))] = address
		}
	}
	return addresses
}

// upstream returns the address to which those of submodules are relative.
func (o origin) upstream() string {
	if !o.local {
		return o.address
	}
	if repo, err := openLocal(o.address); err == nil {
		if remote, err := repo.Remote("origin"); err == nil && len(remote.Config().URLs) > 0 {
			return remote.Config().URLs[0]
		}
	}
	return o.address
}

// joinAddress resolves a submodule's relative address. ".." cannot replace the host,
// so a login in base is never sent to another one.
func joinAddress(base, relative string) string {
	host := 0
	if _, rest, isURL := strings.Cut(base, "://"); isURL {
		host = len(base) - len(rest) + strings.IndexByte(rest+"/", '/')
	} else if before := scpAddress().FindString(base); before != "" {
		return before + path.Join(base[len(before):], relative)
	}
	return base[:host] + path.Join("/", filepath.ToSlash(base[host:]), relative)
}
