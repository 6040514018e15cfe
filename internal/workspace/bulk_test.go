package workspace

import (
	"strings"
	"testing"

	"github.com/bench/bench/record"
)

func TestTheAgentsOwnFilesComeFirst(t *testing.T) {
	w := workspaceOf(t, newUser(t, "none"), files{".gitignore": "*.log\n", "build/make.sh": "old\n", "src/a.c": "old\n"})
	run(t, w, `mkdir -p node_modules/p env/lib dist src/app/home hidden; i=0; while [ $i -lt 1100 ]; do : >node_modules/p/$i; i=$((i+1)); done
		printf 'src/a.c\nhidden\n' >>.gitignore; touch env/pyvenv.cfg
		for f in build/make.sh src/a.c src/app/home/page.js hidden/hack.c run.log dist/app.js env/lib/x.py yarn.lock; do echo "new $f" >$f; done`)
	var diff strings.Builder
	changes, err := w.Changes(&diff)
	must(t, err)
	got := map[string]record.Bulk{}
	for _, c := range changes {
		got[c.Path] = c.Bulk
	}
	for name, want := range map[string]record.Bulk{
		"build/make.sh": "", "src/a.c": "", "src/app/home/page.js": "", "hidden/hack.c": record.Ignored, "run.log": record.Ignored,
		"dist/app.js": record.Built, "env/lib/x.py": record.Dependency, "yarn.lock": record.Dependency,
	} {
		if got[name] != want {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
		wantText(t, diff.String(), "+new "+name)
	}
	if text := diff.String(); changes[3].Path != "src/app/home/page.js" || strings.Index(text, "page.js") > strings.Index(text, "node_modules") {
		t.Errorf("the work is not first: %v", changes[:5])
	}
}
