package gitrepo

import (
	"bufio"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"
)

// writePack writes one pack, since each file in .git is one more to copy for every run.
func writePack(to *filesystem.Storage, from *memory.Storage, hashes []plumbing.Hash) error {
	if len(hashes) == 0 {
		return nil
	}
	pack, err := to.PackfileWriter()
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(pack, 64<<10)
	_, err = packfile.NewEncoder(buffered, from, false).Encode(hashes, 0)
	return errors.Join(err, buffered.Flush(), pack.Close())
}

// A packed object is a run of bytes in a pack.
type packed struct {
	*idxfile.Entry
	size int64
}

// filterPack writes into dir a copy of a pack without the unwanted objects, and
// reports whether the old pack must now be deleted. pack is its path with no
// extension.
//
// The objects are copied byte for byte, since encoding them again would compress the
// whole target in every run. That cannot be done with deltas, so a pack that has any
// is left alone. bench's own packs have none.
func filterPack(dir, pack string, unwanted func(plumbing.Hash) bool) (bool, error) {
	objects, err := listPack(pack)
	isUnwanted := func(o packed) bool { return unwanted(o.Hash) }
	if err != nil || !slices.ContainsFunc(objects, isUnwanted) {
		return false, err
	}
	objects = slices.DeleteFunc(objects, isUnwanted)
	if len(objects) == 0 {
		return true, nil
	}
	from, err := os.Open(pack + ".pack")
	if err != nil {
		return false, err
	}
	defer from.Close()
	to, err := os.CreateTemp(dir, "")
	if err != nil {
		return false, err
	}
	listing, err := copyPacked(to, from, objects)
	err = errors.Join(err, to.Close())
	if errors.Is(err, errDelta) {
		return false, os.Remove(to.Name())
	} else if err != nil {
		return false, err
	}
	name := filepath.Join(dir, "pack-"+plumbing.Hash(listing.PackfileChecksum).String())
	file, err := os.Create(name + ".idx")
	if err != nil {
		return false, err
	}
	buffered := bufio.NewWriter(file)
	_, err = idxfile.NewEncoder(buffered).Encode(listing)
	return true, errors.Join(err, buffered.Flush(), file.Close(), os.Rename(to.Name(), name+".pack"))
}

// listPack returns the objects of a pack in their order there.
func listPack(pack string) ([]packed, error) {
	info, err := os.Stat(pack + ".pack")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(pack + ".idx")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	listing := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(file).Decode(listing); err != nil {
		return nil, err
	}
	entries, err := listing.EntriesByOffset()
	if err != nil {
		return nil, err
	}
	var objects []packed
	for e, err := entries.Next(); err == nil; e, err = entries.Next() {
		objects = append(objects, packed{Entry: e})
	}
	end := info.Size() - sha1.Size
	for i := range slices.Backward(objects) {
		start := int64(objects[i].Offset) //nolint:gosec // an offset in a file
		objects[i].size, end = end-start, start
	}
	return objects, nil
}

var errDelta = errors.New("the pack has deltas")

// copyPacked writes a pack of the objects, as gitformat-pack(5) describes it.
func copyPacked(to io.Writer, from io.ReaderAt, objects []packed) (*idxfile.MemoryIndex, error) {
	sum := sha1.New() //nolint:gosec // see the import
	in, out := bufio.NewReader(nil), bufio.NewWriterSize(io.MultiWriter(to, sum), 64<<10)
	header := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(objects))) //nolint:gosec // they came from one pack
	_, _ = out.Write(header)                                                                      // Flush reports the error
	var listing idxfile.Writer
	offset := uint64(len(header))
	for _, o := range objects {
		in.Reset(io.NewSectionReader(from, int64(o.Offset), o.size)) //nolint:gosec // an offset in a file
		if first, _ := in.Peek(1); len(first) == 1 && plumbing.ObjectType(first[0]>>4&7).IsDelta() {
			return nil, errDelta
		}
		n, err := in.WriteTo(out)
		if err != nil {
			return nil, err
		}
		listing.Add(o.Hash, offset, o.CRC32)
		offset += uint64(n) //nolint:gosec // a count of bytes
	}
	if err := out.Flush(); err != nil {
		return nil, err
	}
	_, err := to.Write(sum.Sum(nil))
	if err = errors.Join(err, listing.OnFooter(plumbing.Hash(sum.Sum(nil)))); err != nil {
		return nil, err
	}
	return listing.Index()
}
