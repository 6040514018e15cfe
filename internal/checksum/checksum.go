// Package checksum computes the hashes that are stored in results: SHA-256, written
// with the prefix "sha256:" so that a stored hash names its algorithm.
package checksum

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

// Of returns the checksum of data.
func Of(data []byte) string {
	h := New()
	h.Write(data)
	return Sum(h)
}

// New returns the hash function.
func New() hash.Hash { return sha256.New() }

// Sum returns the checksum of h, in the form that records use.
func Sum(h hash.Hash) string { return "sha256:" + hex.EncodeToString(h.Sum(nil)) }
