package lint

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers lists the product from the top down. A package imports only its own layer and those below it.
// The roles are one layer. pkg and proto are in none, and have rules of their own.
func layers() [][]string {
	return [][]string{
		{"cmd"}, {"internal/cli"}, {"internal/files"}, {"server"}, roles(),
		{"internal/lifecycle"}, {"internal/query"}, {"internal/access"}, {"internal/cluster"},
		{"internal/storage"}, {"internal/wire"}, {"internal/base"},
	}
}

func roles() []string { return []string{"ingress", "directory", "store", "egress"} }

// within returns the one of some directories that a package is in, or "".
func within(pkg string, dirs ...string) string {
	for _, dir := range dirs {
		if strings.HasPrefix(pkg+"/", "./"+dir+"/") {
			return dir
		}
	}
	return ""
}

// layerOf returns a package's index in layers, or -1.
func layerOf(pkg string) int {
	return slices.IndexFunc(layers(), func(dirs []string) bool { return within(pkg, dirs...) != "" })
}

// forTests reports whether a package is no part of the product.
func forTests(pkg string) bool {
	return within(pkg, "internal/dev") != "" || strings.HasSuffix(pkg, "test")
}

// graph returns, for each package of the product, those in its Imports or its Deps.
func graph(t *testing.T, field string) map[string][]string {
	all := map[string][]string{}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...") {
		names := strings.Fields(line)
		if !forTests(names[0]) {
			all[names[0]] = names[1:]
		}
	}
	require.Contains(t, all, "./store")
	return all
}

func TestALayerImportsOnlyThoseBelowIt(t *testing.T) {
	for pkg, imports := range graph(t, "Imports") {
		layer := layerOf(pkg)
		assert.True(t, layer >= 0 || within(pkg, "pkg", "proto", "examples") != "", "%s is in no layer", pkg)
		for _, imported := range imports {
			if !strings.HasPrefix(imported, "./") {
				continue
			}
			assert.False(t, forTests(imported), "%s imports %s, which is for tests", pkg, imported)
			if other := layerOf(imported); layer >= 0 && other >= 0 {
				assert.GreaterOrEqual(t, other, layer, "%s imports %s, which is above it", pkg, imported)
			}
			if role, other := within(pkg, roles()...), within(imported, roles()...); role != "" && other != "" {
				assert.Equal(t, role, other, "%s imports another role", pkg)
			}
		}
	}
}

func TestOnlyWhatOtherProgramsImportIsInPkg(t *testing.T) {
	for pkg := range graph(t, "Imports") {
		if within(pkg, "pkg") != "" {
			assert.NotEmpty(t, within(pkg, "pkg/gts", "pkg/encoder", "pkg/keys", "pkg/warpscript", "pkg/client"), pkg)
		}
	}
}

func TestWhatAPackageMayDependOn(t *testing.T) {
	// Each may depend, directly or not, on these alone. Of internal/query, the language uses what reads no storage.
	allowed := map[string][]string{
		"internal/base":  {"internal/base"},
		"pkg/gts":        {"internal/base", "pkg/gts"},
		"pkg/encoder":    {"internal/base", "pkg/gts"},
		"pkg/keys":       {"internal/base", "pkg/gts", "pkg/encoder"},
		"pkg/client":     {"internal/base", "pkg/gts", "pkg/encoder", "pkg/keys", "internal/wire"},
		"pkg/warpscript": {"internal/base", "pkg/gts", "pkg/warpscript", "internal/wire", "internal/query/match", "internal/query/sample"},
	}
	for pkg, dependencies := range graph(t, "Deps") {
		for _, dependency := range dependencies {
			if !strings.HasPrefix(dependency, "./") {
				continue
			}
			for dir, dirs := range allowed {
				if within(pkg, dir) != "" {
					assert.NotEmpty(t, within(dependency, dirs...), "%s depends on %s", pkg, dependency)
				}
			}
			if pkg == "./server" {
				assert.Empty(t, within(dependency, "pkg/client"), "the server depends on its own client")
			}
			if within(pkg, "directory/internal/index") != "" {
				assert.Empty(t, within(dependency, "internal/storage/log", "internal/storage/table"), "the index knows the storage")
			}
		}
	}
}
