package resultdir

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/record"
)

// ErrEdited reports a sealed file that is not as bench wrote it.
var ErrEdited = errors.New("edited or cut since it was recorded")

// A sealed file is a JSON object whose first line after the brace holds the
// hash of all the bytes below. Hashing bytes, not values, keeps old seals valid
// when the types gain fields. A seal shows accidents and casual edits; it is no
// signature.
const (
	sealOpen  = "{\n  \"seal\": \""
	sealClose = "\",\n"
)

type sealable interface {
	record.Experiment | record.Run | record.Judgement
}

func seal[T sealable](v *T) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	body := bytes.TrimPrefix(buf.Bytes(), []byte("{\n"))
	return append([]byte(sealOpen+checksum.Of(body)+sealClose), body...), nil
}

func checkSeal(data []byte) error {
	head, body, _ := bytes.Cut(data, []byte(sealClose))
	if string(head) != sealOpen+checksum.Of(body) {
		return ErrEdited
	}
	return nil
}
