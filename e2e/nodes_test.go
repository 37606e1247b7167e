package e2e

import (
	"os"
	"runtime"
	"testing"

	"github.com/weftdb/weft/e2e/cluster"
)

// newNodes returns several nodes of Kafka and HBase that are not started yet, and that end with the test.
func newNodes(tb testing.TB) *cluster.Nodes {
	tb.Helper()
	needJava(tb)
	if runtime.GOOS != "linux" {
		tb.Skip("the tests on several nodes need Linux")
	}
	dir := must(os.MkdirTemp(shared.dir, "nodes"))(tb) //nolint:usetesting // its logs are kept, with the others, if the run fails
	nodes := must(cluster.NewNodes(dir))(tb)
	tb.Cleanup(nodes.Close)
	return nodes
}
