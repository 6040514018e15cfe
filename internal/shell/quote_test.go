package shell

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

func TestAShellReadsQuotedWordsAsGiven(t *testing.T) {
	testenv.Need(t, "sh")
	words := []string{"plain", "", "two words", "#x", "~", "*", "it's $HOME `id` \\ \"", "line\nit's", "\xff\t", "é"}
	out, err := exec.Command("sh", "-c", `printf '%s|' `+Quote(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
