package suites

import (
	"path/filepath"
	"testing"

	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/testenv"
)

func file(t testing.TB, name, text string) string {
	return filepath.Join(files{name: text}.Write(t), name)
}

func TestTriggerSets(t *testing.T) {
	for _, text := range []string{
		`[{"text": "Split this PDF", "type": "positive"}, {"text": "Fix my CSS", "type": "Negative"}]`,
		`{"queries": [{"query": "Split this PDF ", "should_trigger": true}, {"query": "Fix my CSS", "should_trigger": "False"}]}`,
		"\ufeff- {query: Split this PDF, should_trigger: yes}\r\n- {query: Fix my CSS, should_trigger: no}\r\n- {query: Fix my CSS, should_trigger: no}\r\n",
	} {
		path := file(t, "set", text)
		prompts, err := promptset.Read(path)
		must(t, err)
		hash, err := Hash(path)
		must(t, err)
		if hash != promptset.Hash(prompts) || hash == promptset.Hash([]promptset.Prompt{prompts[0], {Text: prompts[1].Text, Should: true}}) {
			t.Errorf("the hash of %q does not follow its prompts and labels", text)
		}
		same(t, prompts, []promptset.Prompt{{Text: "Split this PDF", Should: true}, {Text: "Fix my CSS"}})
	}
	for text, want := range map[string]string{
		"[]":                              "must be a list",
		"- query: a":                      "set:1: a prompt needs should_trigger",
		"- {type: positive}":              "needs its query",
		"- {query: a, should_trigger: 2}": "must be true or false",
		"- {text: a, type: positive}\n- {text: a, type: negative}": "set:2: this prompt is given earlier with the opposite label",
	} {
		_, err := promptset.Read(file(t, "set", text))
		wantError(t, err, want)
	}
}

func TestPublicTriggerSetLoads(t *testing.T) {
	prompts, err := promptset.Read(testenv.Shared(t, "public/aws-samples-sample-apex-skills/evals/eks-recon.triggering.json"))
	must(t, err)
	same(t, len(prompts), 16)
}

func TestQuestions(t *testing.T) {
	for name, text := range map[string]string{
		"q.txt":  "\ufeff# Questions\r\n\r\n Count: all \r\nSort.",
		"q.json": `{"questions": ["Count: all", "Sort."]}`,
		"q.yaml": "- 'Count: all'\n- Sort.\n",
	} {
		questions, err := promptset.ReadQuestions(file(t, name, text))
		must(t, err)
		same(t, questions, []string{"Count: all", "Sort."})
	}
	for text, want := range map[string]string{"\n\n": "must hold 1 to", "caf\xe9": "save it as UTF-8"} {
		_, err := promptset.ReadQuestions(file(t, "q.txt", text))
		wantError(t, err, want)
	}
}

func FuzzReadPrompts(f *testing.F) {
	f.Add(`[{"text": "a", "type": "positive"}, {"query": "b", "should_trigger": false}]`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		files{"set": text}.WriteIn(t, dir)
		if prompts, err := promptset.Read(filepath.Join(dir, "set")); err == nil && (len(prompts) == 0 || prompts[0].Text == "") {
			t.Errorf("read %v", prompts)
		}
	})
}
