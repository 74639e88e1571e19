package engine_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var promise = flag.Bool("promise", false, "add today's API to testdata/api.txt")

// declarations lists a file's exported names, fields and methods, with their types.
func declarations(file *ast.File) (lines []string) {
	add := func(name *ast.Ident, owner string, kind ast.Expr) {
		if name.IsExported() {
			lines = append(lines, strings.TrimSpace(file.Name.Name+"."+owner+name.Name+" "+spell(kind)))
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch d := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if d.Recv == nil {
				add(d.Name, "", d.Type)
			} else if owner := spell(d.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(owner, "*")) {
				add(d.Name, "("+owner+").", d.Type)
			}
		case *ast.ValueSpec:
			for _, name := range d.Names {
				add(name, "", d.Type)
			}
		case *ast.TypeSpec:
			record, isStruct := d.Type.(*ast.StructType)
			if !isStruct || !d.Name.IsExported() {
				add(d.Name, "", d.Type)
				break
			}
			add(d.Name, "", ast.NewIdent("struct"))
			for _, field := range record.Fields.List {
				if embedded := spell(field.Type); field.Names == nil {
					add(ast.NewIdent(embedded[strings.LastIndexAny(embedded, "*.")+1:]), d.Name.Name+".", field.Type)
				}
				for _, name := range field.Names {
					add(name, d.Name.Name+".", field.Type)
				}
			}
		}
		return false
	})
	return lines
}

// spell writes a type without the names of parameters, which may change.
func spell(kind ast.Expr) string {
	if kind == nil {
		return ""
	}
	ast.Inspect(kind, func(node ast.Node) bool {
		if list, ok := node.(*ast.FieldList); ok {
			var unnamed []*ast.Field
			for _, field := range list.List {
				unnamed = append(unnamed, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
			}
			list.List = unnamed
		}
		return true
	})
	return types.ExprString(kind)
}

func TestTheAPIShowsNoInternalType(t *testing.T) {
	for name, file := range sources(t, "engine/*/*.go", parser.SkipObjectResolution) {
		lines := declarations(file)
		for _, imported := range ownImports(file) {
			if path.Dir(imported) == "engine" {
				continue
			}
			if i := slices.IndexFunc(lines, regexp.MustCompile(`\W`+path.Base(imported)+`\.`).MatchString); i >= 0 {
				t.Errorf("%s: %s shows a type of %s", name, lines[i], imported)
			}
		}
	}
}

func TestTheAPIKeepsItsPromises(t *testing.T) {
	const list = "testdata/api.txt"
	var offered []string
	for _, file := range sources(t, "engine/*/*.go", parser.SkipObjectResolution) {
		offered = append(offered, declarations(file)...)
	}
	text, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); !slices.Contains(offered, line) {
			t.Errorf("%s is promised, but has changed or gone", line)
		}
	}
	if *promise && !t.Failed() {
		slices.Sort(offered)
		if err := os.WriteFile(list, []byte(strings.Join(offered, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
