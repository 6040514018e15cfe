//go:build !linux

package layers

import "errors"

func isOpaque(string) bool { return false }

// makeWhiteout is never needed where a workspace is always a copy.
func makeWhiteout(string) error { return errors.ErrUnsupported }
