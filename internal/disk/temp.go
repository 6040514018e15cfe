package disk

import (
	"errors"
	"os"
	"runtime"
)

// A Temp is a temporary file that is unlinked as soon as it is made, so that nothing
// is left even after kill -9.
type Temp struct{ *os.File }

// NewTemp returns an empty Temp.
func NewTemp() (Temp, error) {
	file, err := os.CreateTemp("", "out")
	if err == nil {
		_ = os.Remove(file.Name()) // on Windows this has to wait for Close
	}
	return Temp{file}, err
}

// Close discards the file.
func (t Temp) Close() error {
	if t.File != nil && runtime.GOOS == "windows" {
		return errors.Join(t.File.Close(), os.Remove(t.Name()))
	}
	return t.File.Close()
}
