package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
)

// example is a block of commands, and the output that the page shows for it, if any.
type example struct{ commands, output string }

func examplesOf(page string) (all []example) {
	for _, m := range regexp.MustCompile("(?ms)^( *)```sh\n(.*?)^ *```\n(?:\n```text\n(.*?)^```\n)?").FindAllStringSubmatch(page, -1) {
		all = append(all, example{regexp.MustCompile("(?m)^"+m[1]).ReplaceAllString(m[2], ""), m[3]})
	}
	return all
}

// TestTheManualsCommandsWork runs each page's blocks in order, in one shell, beside a new standalone server or on the cluster.
// Only addresses and paths are changed.
func TestTheManualsCommandsWork(t *testing.T) {
	prelude, ran := must(os.ReadFile("testdata/manual.bash"))(t), 0
	for _, path := range append(must(filepath.Glob("../docs/*.md"))(t), "../README.md") {
		examples := examplesOf(string(must(os.ReadFile(path))(t)))
		if ran += len(examples); len(examples) == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir, port := t.TempDir(), cluster.FreePorts(5)
			require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/manual")))
			at := func(n int) string { return fmt.Sprint("127.0.0.1:", port+n) }
			changes := []string{
				"go run ./cmd/weft", "weft", "127.0.0.1:8080", at(0), "127.0.0.1:4242", at(4), "/etc/weft", dir + "/etc",
				"https://weft.example.com", "http://" + at(0), "weft_...", "$WEFT_TOKEN", "https://warp10.example.com", "http://" + at(0), "$WARP10_TOKEN", "$WEFT_TOKEN",
			}
			script := fmt.Sprintf("cd %q\nTESTED_WEFT=%q\nexport WEFT_LISTEN=%s WEFT_URL=http://%[3]s\n%s", dir, must(shared.plainBinary())(t), at(0), prelude)
			switch filepath.Base(path) {
			case "README.md":
			case "cluster.md":
				changes = append(changes, "--name weft", "--name "+needServers(t), "kafka-1:9092,kafka-2:9092", shared.kafka.Address(0), "zk-1:2181", shared.hbase.Address(0))
				for n := range 4 {
					changes = append(changes, fmt.Sprint("0.0.0.0:", 8080+n), at(n))
				}
			case "erasing.md", "moving.md", "parallel.md", "warpscript.md", "backups.md": // which take data for granted
				script += "weft standalone\necho 'T-9// sensor.temp{user=42,room=a} 1' | curl -sf -H \"X-Warp10-Token: $WEFT_TOKEN\" --data-binary @- $WEFT_URL/api/v0/update\n"
			case "cookbook.md":
				changes = append(changes, "examples/", must(filepath.Abs("../examples"))(t)+"/")
				script += "weft standalone\n"
			default:
				script += "weft standalone\n"
			}
			for i, e := range examples {
				script += fmt.Sprintf("{\n%s} >output-%d\n", strings.NewReplacer(changes...).Replace(e.commands), i)
			}
			require.NoError(t, os.WriteFile(dir+"/page.bash", []byte(script), 0o600))
			shell(t, "bash "+dir+"/page.bash")
			for i, e := range examples {
				if e.output != "" {
					assert.Equal(t, e.output, string(must(os.ReadFile(fmt.Sprint(dir, "/output-", i)))(t)), e.commands)
				}
			}
		})
	}
	require.Greater(t, ran, 30)
}
