package manual_test

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/manual"
)

// constants holds the expression of each package-level constant, under a name such as pkg/gts.MaxLineBytes.
// They are read from the source, so that a limit need not be exported to be documented.
type constants map[string]ast.Expr

func readConstants(t *testing.T, dirs ...string) constants {
	all, root := constants{}, manual.Root(t)
	for _, dir := range dirs {
		require.NoError(t, fs.WalkDir(os.DirFS(root), dir, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.SkipObjectResolution)
			if err == nil {
				all.add(path.Dir(name), file)
			}
			return err
		}))
	}
	return all
}

func (all constants) add(dir string, file *ast.File) {
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
			for _, spec := range group.Specs {
				for i, value := range spec.(*ast.ValueSpec).Values {
					all[dir+"."+spec.(*ast.ValueSpec).Names[i].Name] = value
				}
			}
		}
	}
}

// value works out a constant made of integers, units of time and others of its package.
func (all constants) value(t *testing.T, name string) int64 {
	require.NotNil(t, all[name], "there is no constant %s", name)
	units := map[string]time.Duration{"Second": time.Second, "Minute": time.Minute, "Hour": time.Hour}
	var evaluate func(ast.Expr) constant.Value
	evaluate = func(e ast.Expr) constant.Value {
		switch e := e.(type) {
		case *ast.BasicLit:
			return constant.MakeFromLiteral(e.Value, e.Kind, 0)
		case *ast.Ident:
			return constant.MakeInt64(all.value(t, strings.TrimSuffix(name, path.Ext(name))+"."+e.Name))
		case *ast.SelectorExpr:
			if unit, ok := units[e.Sel.Name]; ok {
				return constant.MakeInt64(int64(unit))
			}
		case *ast.BinaryExpr:
			if e.Op != token.SHL {
				return constant.BinaryOp(evaluate(e.X), e.Op, evaluate(e.Y))
			} else if bits, ok := constant.Uint64Val(evaluate(e.Y)); ok {
				return constant.Shift(evaluate(e.X), e.Op, uint(bits))
			}
		}
		return constant.MakeUnknown()
	}
	n, ok := constant.Int64Val(evaluate(all[name]))
	require.True(t, ok, "%s is written in a way that this test cannot work out", name)
	return n
}
