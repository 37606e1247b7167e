package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
)

var javaOn = flag.String("java", "", "run the tests of java/ on a standalone server or on a cluster")

// TestJava runs Hadoop, Pig, Flink and Storm in their local modes. Each copies the app "source", among other things.
func TestJava(t *testing.T) {
	// The Stores are lazy so that the log is trimmed only when a test asks, since followers then get some points twice.
	var d *deployment
	switch *javaOn {
	case "standalone":
		d = startStandalone(t, shared.plainBinary, suite.LazyStore()...)
	case "cluster":
		d = newCluster(t, shared.plainBinary, 1, flags{service.RoleStore: suite.LazyStore()})
		d.start()
	default:
		t.Skip("run make java or make java-cluster")
	}
	source := d.User(t, "source")
	source.Write(string(must(os.ReadFile("../java/testing/every-type.txt"))(t)))
	t.Run("with the real series", func(t *testing.T) {
		for file, samples := range suite.RealSeries(t) {
			kind, _, _ := strings.Cut(file, "_")
			source.Write(suite.SampleLines(fmt.Sprintf("%s{kind=%s}", file, kind), samples))
		}
	})
	source.Compact() // so that they are read from the table

	const reports = "../java/*/target/failsafe-reports"
	for _, stale := range must(filepath.Glob(reports))(t) {
		require.NoError(t, os.RemoveAll(stale))
	}
	d.maven("verify")

	// These hold all that the engines have logged.
	logs := must(filepath.Glob(reports + "/*-output.txt"))(t)
	require.NotEmpty(t, logs)
	token := regexp.MustCompile(`weft_[\w-]{40}`)
	require.Regexp(t, token, source.Token)
	figures := regexp.MustCompile(`(?m)^(The exports are equal, with \d{3}|\d+ hourly means).*`)
	for _, path := range logs {
		text := must(os.ReadFile(path))(t)
		require.False(t, token.Match(text), "%s has a token", path)
		for _, line := range figures.FindAll(text, -1) {
			t.Logf("%s: %s", strings.TrimSuffix(filepath.Base(path), "-output.txt"), line)
		}
	}
}

// maven runs it in java/, and tells the tests of the deployment.
func (d *deployment) maven(args ...string) {
	d.tb.Helper()
	args = append(args, "--batch-mode", "--no-transfer-progress", "-Dweft.url="+d.Readers[0], "-Dweft.dir="+d.Dir, "-Dweft.binary="+d.Binary)
	command := exec.CommandContext(d.tb.Context(), "mvn", args...)
	command.Dir = "../java"
	output, err := command.CombinedOutput()
	require.NoError(d.tb, err, "%s", output)
	for _, line := range regexp.MustCompile(`Tests run.* -- in .*`).FindAll(output, -1) {
		d.tb.Logf("%s", line)
	}
}
