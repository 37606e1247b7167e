package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
)

var install = flag.Bool("install", false, "run TestInstall")

// TestInstall releases the last commit from a clone of its own, and installs that as users do.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("make install-test runs this")
	}
	const version = "v0.999.0"
	root, checkout := t.TempDir(), must(filepath.Abs(".."))(t)
	t.Chdir(root)
	shell(t, fmt.Sprintf(`git clone -q --no-tags '%s' clone; git -C clone tag %s`, checkout, version))
	release := fmt.Sprintf("make -C clone dist TARGETS=%s/%s >&2; cat clone/dist/SHA256SUMS", runtime.GOOS, runtime.GOARCH)
	require.Equal(t, shell(t, release), shell(t, "touch clone/LICENSE clone/python/src/weft/*.py; "+release), "a release is reproducible")
	shell(t, `cd clone/dist; shasum -a 256 -c SHA256SUMS; tar -C ../.. -xzf weft-*.tar.gz
		cd ../..; python3 -m venv venv; venv/bin/pip install -q clone/dist/*.whl`)
	unpacked := filepath.Join(root, fmt.Sprintf("weft-%s-%s-%s", version, runtime.GOOS, runtime.GOARCH))

	t.Run("archive", func(t *testing.T) {
		for _, name := range []string{"LICENSE", "README.md", "docs/installing.md", "deploy/systemd/weft.service", "deploy/prometheus/alerts.yml", "deploy/grafana/weft.json"} {
			assert.FileExists(t, filepath.Join(unpacked, name))
		}
		useInstalled(t, filepath.Join(unpacked, "weft"), version)
	})
	t.Run("go install", func(t *testing.T) {
		// The made-up version stays out of the machine's module cache, which only serves the dependencies.
		// Without cgo and paths, the packages that make dist compiled serve again.
		shell(t, `export GIT_CONFIG_GLOBAL="$PWD/gitconfig"
			git config --global url."file://$PWD/clone".insteadOf https://github.com/weftdb/weft
			GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)" GOPRIVATE=github.com/weftdb GOMODCACHE="$PWD/modules" GOBIN="$PWD/bin" \
				CGO_ENABLED=0 go install -modcacherw -trimpath github.com/weftdb/weft/cmd/weft@`+version)
		useInstalled(t, filepath.Join(root, "bin", "weft"), version)
	})
	t.Run("completion", func(t *testing.T) {
		t.Setenv("PATH", unpacked+":"+os.Getenv("PATH"))
		t.Setenv("COMPLETIONS", filepath.Join(unpacked, "completions"))
		t.Setenv("HOME", t.TempDir())
		t.Chdir(t.TempDir())
		shell(t, "mkdir store; touch steps.csv")
		for _, name := range []string{"bash", "zsh", "fish"} {
			for typed, want := range map[string]string{
				"stan": "standalone", "export --format par": "export --format parquet", "token create --scope read,wr": "token create --scope read,write",
				"import ste": "import steps.csv", "status --dir sto": "status --dir store", "fetch ste": "fetch ste",
			} {
				line := shell(t, fmt.Sprintf("python3 '%s/e2e/testdata/tab.py' %s 'weft %s'", checkout, name, typed))
				assert.Equal(t, want, strings.TrimRight(line, "/\n"), name)
			}
		}
	})
}

// useInstalled starts a server, and writes a point that curl and the wheel read back, then loads the console.
func useInstalled(t *testing.T, binary, version string) {
	w := cluster.Weft{Binary: binary, Dir: filepath.Join(t.TempDir(), "data")}
	require.Contains(t, must(w.Run(t.Context(), "version"))(t), "weft "+version+" ")
	server := w.Add("standalone", cluster.FreePorts(1))
	defer w.Stop()
	require.NoError(t, w.Start(t.Context()))
	t.Setenv("WEFT_URL", server.URL)
	t.Setenv("WEFT_TOKEN", must(w.Run(t.Context(), "token", "create", "--app", "home", "--scope", "read,write"))(t))

	require.Equal(t, "1767225600000000// temperature{.app=home,room=a} 21.5\n", shell(t, `
		curl -fsS -H "X-Warp10-Token: $WEFT_TOKEN" --data-binary '1767225600000000// temperature{room=a} 21.5' "$WEFT_URL/api/v0/update"
		curl -fsS -H "X-Warp10-Token: $WEFT_TOKEN" -g "$WEFT_URL/api/v0/fetch?selector=temperature{}&end=1767225600000000&count=1"`))
	require.Equal(t, "[21.5]\n", shell(t, `venv/bin/python -c 'import weft; print(weft.Client().fetch("temperature{}")["value"].to_pylist())'`))

	page := shell(t, `curl -fsSi "$WEFT_URL/"`)
	require.Regexp(t, `(?s)^HTTP/1.1 200 .*Content-Type: text/html`, page)
	files := regexp.MustCompile(`(?:src|href)="/?(console/[^"]+)"`).FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, files)
	for _, file := range files {
		require.NotEmpty(t, shell(t, `curl -fsS "$WEFT_URL/`+file[1]+`"`), file[1])
	}
}
