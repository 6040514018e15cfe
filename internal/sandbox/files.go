package sandbox

import (
	"errors"
	"os"
	"slices"

	"github.com/bench/bench/internal/layers"
)

// Files returns the workspace as it is now. Read it while no command runs.
func (b *Box) Files() layers.Stack {
	if b.overlay {
		return append(slices.Clone(b.contents.Layers), b.written)
	}
	return layers.Stack{b.written}
}

// Snapshot returns the workspace as it is now, in a form that later commands do
// not change. It costs nothing before the first command, and little in an overlay.
func (b *Box) Snapshot() (layers.Stack, error) {
	if !b.used.Swap(false) {
		return b.contents.Layers, nil
	}
	frozen, err := b.sandbox.tempRoot.newDir()
	if err != nil {
		return nil, err
	}
	b.snapshots = append(b.snapshots, frozen)
	if !b.overlay {
		b.contents.Layers = layers.Stack{frozen}
		return b.contents.Layers, b.Files().Copy(frozen)
	}
	b.contents.Layers = append(slices.Clone(b.contents.Layers), frozen)
	return b.contents.Layers, errors.Join(os.Remove(frozen), os.Rename(b.written, frozen), os.Mkdir(b.written, 0o755))
}
