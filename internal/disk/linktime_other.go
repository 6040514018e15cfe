//go:build !unix

package disk

import "time"

func setLinkTime(string, time.Time) error { return nil }
