package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
)

var withConsole = flag.Bool("console", false, "run the console's tests on a cluster")

func TestTheConsoleOnAClusterWithDaemonsDown(t *testing.T) {
	if !*withConsole {
		t.Skip("make web-everywhere runs this")
	}
	d := newCluster(t, shared.plainBinary, 2, flags{"": {"--deadline=5s"}})
	d.start()
	target := must(json.Marshal(map[string]string{"dir": d.Dir, "url": d.Readers[0]}))(t)
	browse := func(tag string) {
		tests := exec.CommandContext(t.Context(), "npm", "test", "--", "--workers=1", "--grep", tag)
		tests.Dir = "../web"
		tests.Env = append(os.Environ(), "TESTED_CLUSTER="+string(target))
		tests.Stdout = os.Stdout
		tests.Stderr = os.Stderr
		require.NoError(t, tests.Run())
	}

	for _, role := range []string{service.RoleIngress, service.RoleDirectory, service.RoleStore} {
		d.Of(role)[0].Stop()
	}
	ops := d.User(t, "ops")
	suite.Eventually(t, func() bool { return len(ops.Status().Problems) == 0 })
	browse("@main")
	d.Of(service.RoleStore)[1].Kill()
	browse("@storeless")
}
