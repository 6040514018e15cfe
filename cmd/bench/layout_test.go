package main

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

// TestWhatAPackageMayNotLink holds the layout to what docs/architecture.md says.
// Go itself refuses import cycles.
func TestWhatAPackageMayNotLink(t *testing.T) {
	const module = "github.com/bench/bench/"
	runsAgents := []string{
		"internal/agent", "internal/sandbox", "internal/model",
		"github.com/modelcontextprotocol/go-sdk/mcp", "github.com/coder/acp-go-sdk", "github.com/openai/openai-go/v3",
	}
	forbidden := map[string][]string{
		"record":                 {"suites", "analyze", "replay", "runner", "report"},
		"analyze":                {"suites", "replay", "runner", "report", "internal/sandbox"},
		"replay":                 append([]string{"runner", "report"}, runsAgents...),
		"internal/agent/formats": append([]string{"net/http", "os/exec"}, runsAgents...),
		"runner":                 {"report"},
	}
	for name, others := range forbidden {
		list := exec.Command("go", "list", "-deps", "./"+name)
		list.Dir = testenv.Root()
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, linked := range strings.Fields(string(out)) {
			if slices.Contains(others, strings.TrimPrefix(linked, module)) {
				t.Errorf("%s links %s", name, linked)
			}
		}
	}
}

// TestPublicAPINamesNoInternalType checks that an outside caller can write down every
// type that the public packages take or give.
func TestPublicAPINamesNoInternalType(t *testing.T) {
	list := exec.Command("go", "list", "-export", "-f", "{{.Name}} {{.ImportPath}} {{.Export}}", "./...")
	list.Dir = testenv.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if f := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); f[0] != "main" && f[2] != "" && !strings.Contains(f[1], "/internal/") {
			exports[f[1]] = f[2]
		}
	}
	if len(exports) == 0 {
		t.Fatal("found no public package")
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for path := range exports {
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			for _, part := range publicParts(pkg.Scope().Lookup(name)) {
				if strings.Contains(part, "/internal/") {
					t.Errorf("%s.%s names an internal type: %s", pkg.Name(), name, part)
				}
			}
		}
	}
}

// publicParts returns, as Go text, what a caller sees of a declaration. For a type that
// includes its exported fields and methods.
func publicParts(o types.Object) (parts []string) {
	if !o.Exported() {
		return nil
	}
	if _, isType := o.(*types.TypeName); !isType {
		return []string{o.String()}
	}
	parts = append(parts, types.Unalias(o.Type()).String())
	if fields, isStruct := o.Type().Underlying().(*types.Struct); isStruct {
		for field := range fields.Fields() {
			parts = append(parts, publicParts(field)...)
		}
	} else {
		parts = append(parts, o.Type().Underlying().String())
	}
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		parts = append(parts, publicParts(method.Obj())...)
	}
	return parts
}
