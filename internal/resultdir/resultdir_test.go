package resultdir

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/bench/bench/internal/checksum"
	"github.com/bench/bench/record"
)

// fill gives every field that is stored a value that is not empty, or leaves it
// zero. It goes by reflection, so that a new field is tested without being named.
func fill(t *rapid.T, v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		*p = time.Unix(rapid.Int64Range(1, 4e9).Draw(t, "seconds"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos")).UTC()
	case *json.RawMessage:
		*p = json.RawMessage(rapid.SampledFrom([]string{`1.50`, `"<a>"`, `null`}).Draw(t, "json"))
	case *record.Metrics:
		*p = record.Metrics{}
		for _, info := range rapid.SliceOf(rapid.SampledFrom(record.AllMetrics)).Draw(t, "metrics") {
			(*p)[info.Metric] = rapid.Float64().Draw(t, "figure")
		}
	default:
		if rapid.IntRange(0, 4).Draw(t, "set") > 0 || v.Kind() == reflect.Struct {
			fillKind(t, v)
		}
	}
}

func fillKind(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(t, value)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0))
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(t, value)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(rapid.String().Draw(t, "key")), value)
	case reflect.String:
		v.SetString(rapid.String().Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(rapid.Float64().Draw(t, "float"))
	case reflect.Uint64:
		v.SetUint(rapid.Uint64().Draw(t, "uint"))
	default:
		v.SetInt(int64(rapid.Int().Draw(t, "int")))
	}
}

func roundTrip[T sealable](t *testing.T) {
	dir := t.TempDir()
	folder := open(t, dir)
	rapid.Check(t, func(t *rapid.T) {
		v := new(T)
		fill(t, reflect.ValueOf(v).Elem())
		data, err := seal(v)
		if err != nil {
			t.Fatal(err)
		}
		read := func() (*T, error) {
			if err := os.WriteFile(filepath.Join(dir, "file"), data, 0o666); err != nil {
				t.Fatal(err)
			}
			return readSealed[T](folder, "file")
		}
		if got, err := read(); err != nil || !reflect.DeepEqual(got, v) {
			t.Fatalf("%v\n got %+v\nwant %+v", err, got, v)
		}
		data[rapid.IntRange(0, len(data)-1).Draw(t, "byte")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if _, err := read(); !errors.Is(err, ErrEdited) {
			t.Fatalf("with one bit changed: %v", err)
		}
	})
}

func TestRecordsSurviveARoundTripAndShowAnEdit(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(t, seed.Set("1"))
	}
	t.Run("experiment", roundTrip[record.Experiment])
	t.Run("run", roundTrip[record.Run])
	t.Run("judgement", roundTrip[record.Judgement])
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Folder {
	folder, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	return folder
}

func TestUnknownFiguresAreNull(t *testing.T) {
	data, err := json.Marshal(record.Metrics{record.Errors: 0})
	must(t, err)
	if text := string(data); !strings.Contains(text, `"errors":0`) || strings.Count(text, ":null") != len(record.AllMetrics)-1 {
		t.Error(text)
	}
}

func TestARunIsWholeOrAbsentAndNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	w, err := Lock(dir)
	must(t, err)
	if _, err := Lock(dir); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a second writer: %v", err)
	}
	draft := func(text string) *Draft {
		d, err := w.NewDraft()
		must(t, err)
		must(t, d.Add(PromptFile, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		}))
		return d
	}
	must(t, draft("first").SaveRun(&record.Run{ID: "a"}))
	if draft("second").SaveRun(&record.Run{ID: "a"}) == nil || draft("out").SaveRun(&record.Run{ID: "../../b"}) == nil {
		t.Error("a run was replaced, or saved outside the folder")
	}
	draft("never saved")
	must(t, w.Close())

	folder := open(t, dir)
	ids, err := folder.List(RunsDir)
	must(t, err)
	run, err := folder.Run("a")
	must(t, err)
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || len(ids) != 1 || run.Files[PromptFile] != checksum.Of([]byte("first")) {
		t.Errorf("the folder holds %v, with the runs %v and %+v", entries, ids, run)
	}
}

func FuzzExperiment(f *testing.F) {
	sealed, err := seal(&record.Experiment{Format: record.Format, Tasks: []record.Task{{Name: "a"}}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sealed)
	f.Add([]byte(`{"format": 2, "tasks": 1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, ExperimentFile), data, 0o666))
		if _, err := open(t, dir).Experiment(); (err == nil) != (string(data) == string(sealed)) {
			t.Errorf("%q: %v", data, err)
		}
	})
}
