package disk

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/internal/testenv"
)

func TestWriteFolderChangesAnExistingOneOnlyOnSuccess(t *testing.T) {
	before := testenv.Files{"mine": "1", "sub/mine": "2", "sub/page": "old"}
	dir := before.Write(t)
	write := func(failure error) error {
		return WriteFolder(dir, func(draft string) error {
			testenv.Files{"sub/page": "new", "index": "3"}.WriteIn(t, draft)
			return failure
		}, "index")
	}
	if err := write(errors.New("no room")); err == nil || !cmp.Equal(testenv.ReadFiles(t, dir), before) {
		t.Errorf("a failure gives %v, and leaves %v", err, testenv.ReadFiles(t, dir))
	}
	want := testenv.Files{"mine": "1", "sub/mine": "2", "sub/page": "new", "index": "3"}
	if err := write(nil); err != nil || !cmp.Equal(testenv.ReadFiles(t, dir), want) {
		t.Errorf("success gives %v, and leaves %v", err, testenv.ReadFiles(t, dir))
	}
}
