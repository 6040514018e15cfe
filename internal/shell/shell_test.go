package shell

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func describe(script Script) string {
	var calls []string
	for _, c := range script.Calls {
		calls = append(calls, strings.Join(append([]string{c.Program}, c.Args...), ","))
	}
	return strings.Join(calls, " ")
}

var commands = []struct{ command, calls string }{
	{`fd -HI 'a b' "c"\ d`, "fd,-HI,a b,c d"},
	{`cd x && ./target/debug/fd -I | head -3`, "cd,x fd,-I head,-3"},
	{`(cd x; fd) || { echo no; }`, "cd,x fd echo,no"},
	{`A=1 env -u B C=2 timeout -s KILL 5 nice -n 3 fd -I`, "fd,-I"},
	{`time sudo -u me command fd`, "fd"},
	{`command -v fd`, "command,-v,fd"},
	{`ls | xargs -n 1 -I {} wc -l {}`, "ls wc,-l,{}"},
	{`/bin/bash -lc "sh -c 'fd -I'"`, "fd,-I"},
	{`bash -o pipefail -c 'fd -I'`, "fd,-I"},
	{`bash -n -c 'fd -I'`, "bash,-n,-c,fd -I"},
	{`eval "fd -I"`, "fd,-I"},
	{"bash <<'EOF'\nfd -I\nEOF", "fd,-I"},
	{"cat <<'EOF'\nfd -I\nEOF", "cat"},
	{`echo "fd -I" # fd -u`, "echo,fd -I"},
	{`echo "n: $(fd -I | wc -l)"`, "fd,-I wc,-l echo,n: $(fd -I | wc -l)"},
	{`diff <(fd) <(fd -I)`, "fd fd,-I diff,<(fd),<(fd -I)"},
	{`FD="./fd -H"; $FD -I "$HOME/x" $other`, "fd,-H,-I,~/x,$other"},
	{`export FD=fd; "$FD" -I`, "fd,-I"},
	{`$(which fd) -I`, "which,fd fd,-I"},
	{`f() { fd -I; }`, ""},
	{`f() { fd -I; }; f`, "fd,-I"},
	{`for x in a b; do fd $x; done`, "fd,$x"},
	{`if [[ -d x ]]; then fd; else ls; fi`, "test fd ls"},
	{`fd -Hx wc -l`, "fd,-Hx,wc,-l wc,-l"},
	{`fd -ex foo`, "fd,-ex,foo"},
	{`find . -exec cat {} \;`, "find,.,-exec,cat,{},; cat,{}"},
	{"fd -I\nif then (", "fd,-I"},
	{`fd.exe \-I`, "fd,-I"},
}

func TestParse(t *testing.T) {
	for _, test := range commands {
		if got := describe(Parse(test.command)); got != test.calls {
			t.Errorf("%s\n got %s\nwant %s", test.command, got, test.calls)
		}
	}
}

func TestWhatTheExitCodeSpeaksFor(t *testing.T) {
	for _, test := range []struct{ command, setsExitCode, provenBySuccess string }{
		{"a; b", "b", "b"},
		{"a && b", "ab", "ab"},
		{"a | b", "b", "b"},
		{"a || b", "b", ""},
		{"a && b | c", "ac", "ac"},
		{"set -euo pipefail; a | b; c", "abc", "abc"},
		{"! a", "", ""},
		{"a &", "", ""},
		{"b $(a)", "b", "b"},
		{"x=$(a)", "", ""},
		{"if a; then b; fi", "b", ""},
		{"sh -c 'a; b' && c", "bc", "bc"},
	} {
		var setsExitCode, provenBySuccess string
		for _, c := range Parse(test.command).Calls {
			if c.SetsExitCode {
				setsExitCode += c.Program
			}
			if c.ProvenBySuccess {
				provenBySuccess += c.Program
			}
		}
		if setsExitCode != test.setsExitCode || provenBySuccess != test.provenBySuccess {
			t.Errorf("%s: decides %q, vouched %q; want %q, %q", test.command, setsExitCode, provenBySuccess, test.setsExitCode, test.provenBySuccess)
		}
	}
}

func TestFoldersAndRedirections(t *testing.T) {
	script := Parse("cd a; (cd /b; x); cd ../c && y <in >out 2>/dev/null")
	x, y := script.Calls[2], script.Calls[4]
	if x.Dir != "/b" || y.Dir != "c" || script.Dir != "c" {
		t.Errorf("folders are %q, %q and %q", x.Dir, y.Dir, script.Dir)
	}
	if y.Stdin != "in" || !slices.Equal(y.Writes, []string{"out"}) || !y.Captured || !y.Silenced || x.Captured {
		t.Errorf("y is %+v", y)
	}
	if c := Parse("x 2>&1 | y").Calls; c[0].Silenced || c[0].Into != c[1] {
		t.Errorf("x is %+v", c[0])
	}
}

func TestHas(t *testing.T) {
	for _, test := range []struct {
		command, spec, valued string
		want                  bool
	}{
		{"fd -HI", "-I|--no-ignore", "", true},
		{"fd x --no-ignore", "-I|--no-ignore", "", true},
		{"fd --no-ignore-vcs", "-I|--no-ignore", "", false},
		{"fd -i", "-I", "", false},
		{"fd -eI", "-I", "e", false},
		{"fd -E -I", "-I", "E", false},
		{"fd -- -I", "-I", "", false},
		{"fd -x ls -I", "-I", "", false},
		{"fd -x ls ';' -I", "-I", "", true},
		{"fd -x wc -l", "-x|--exec wc", "", true},
		{"fd -e rs", "-e|--extension rs", "", true},
		{"fd -Hers", "-e|--extension rs", "", true},
		{"fd -He rs", "-e|--extension rs", "", true},
		{"fd -e=rs", "-e|--extension rs", "", true},
		{"fd --extension=.rs", "-e|--extension rs|.rs", "", true},
		{"fd --extension 'rs'", "-e|--extension rs", "", true},
		{"fd -e go -e rs", "-e rs", "", true},
		{"fd -e go rs", "-e rs", "", false},
		{"bat --style=numbers,grid", "--style", "", true},
		{"find . -name x", "-name x", "", true},
		{"find . -iname x", "-name", "", false},
	} {
		if got := Parse(test.command).Calls[0].Has(test.spec, test.valued); got != test.want {
			t.Errorf("%s has %s: got %v", test.command, test.spec, got)
		}
	}
}

func TestCommandsThatExpandThemselvesEnd(t *testing.T) {
	for _, command := range []string{
		"f() { f; f; }; f",
		"a=x; " + strings.Repeat("a=$a$a$a; ", 200) + "echo $a",
		`a='eval $a'; eval $a`,
		strings.Repeat("env ", 100_000) + "fd",
		strings.Repeat("(", 100_000),
		strings.Repeat("a | ", 100_000) + "a",
		strings.Repeat("fd -x ", 100_000) + "a",
		"a='" + strings.Repeat("x ", 2000) + "'; " + strings.Repeat("echo $a$a $a; ", 50_000),
	} {
		if calls := Parse(command).Calls; len(calls) > maxSteps {
			t.Errorf("%.30s: %d calls", command, len(calls))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range commands {
		f.Add(test.command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		calls := Parse(command).Calls
		for i, c := range calls {
			if c.After != nil && !slices.Contains(calls[:i], c.After) || c.Into != nil && !slices.Contains(calls[i+1:], c.Into) {
				t.Errorf("call %d waits for a later one, or feeds an earlier one", i)
			}
			c.Has("-e|--extension rs", "t")
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for n := 0; b.Loop(); n++ {
		Parse("cd /work/src && fd -e rs -E target | head -n " + strconv.Itoa(n))
	}
}
