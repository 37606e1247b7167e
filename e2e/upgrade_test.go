package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

var released = flag.String("released", "", "the weft command of the release that TestUpgrade starts from")

const upgradeClients = 3

// legacy is what the old release stored before the upgrade began, beside the workload.
type legacy struct {
	answers string
	// receipt is of an erasure with a block, in the app "people".
	receipt receipt.Receipt
	backup  []byte
}

// eraseAsReleased has an old daemon erase and block. It refuses what today's client sends, which has an id.
func eraseAsReleased(u suite.User, address, selector string) (hidden receipt.Receipt) {
	u.Helper()
	old := client.Client{URL: address, Token: u.Token}
	require.NoError(u, old.JSON(u.Context(), "erasures", map[string]any{"selector": selector, "block": true}, &hidden))
	require.Equal(u, receipt.Hidden, hidden.State)
	return hidden
}

func storeLegacy(t *testing.T, d *suite.Target) legacy {
	suite.Fill(t, d)
	u := d.User(t, "people")
	u.Write("1// steps{user=gone} 1\n1// steps{user=kept} 2")
	must(u.Call(http.MethodPost, "retention", `{"keep":"200y"}`))(t)
	must(u.Call(http.MethodPost, "limits", `{"app":"people","series":1000}`))(t)
	erased := u.Purged(eraseAsReleased(u, d.Readers[0], "steps{user=gone}"))
	return legacy{answers: legacyAnswers(t, d), receipt: erased, backup: u.Backup()}
}

// legacyAnswers reads what storeLegacy wrote: whole, by stretches of time, and by the last points.
func legacyAnswers(t *testing.T, d *suite.Target) string {
	const day = int64(24 * time.Hour / time.Microsecond)
	var parts []string
	u := d.User(t, "first")
	for _, params := range [][]string{
		suite.Range(gts.Span{First: -7 * day, Last: -6 * day}),
		suite.Range(gts.Span{First: 15 * day, Last: 15*day + day/24}),
		{"end", "now", "count", "3"},
	} {
		text := must(u.Try("fetch", "~.*{}", append(params, "format", "fulltext")...))(t)
		require.NotEmpty(t, text)
		parts = append(parts, slices.Sorted(strings.Lines(text))...)
	}
	return suite.Export(t, d, "first", "second", "people") + strings.Join(parts, "")
}

// check requires a deployment to hold the legacy, and to enforce its block.
func (l legacy) check(t *testing.T, d *suite.Target, when string) {
	t.Helper()
	u := d.User(t, "people")
	for _, address := range d.Writers {
		writer := client.Client{URL: address, Token: u.Token}
		require.NoError(t, writer.Update(t.Context(), strings.NewReader("2// steps{user=gone} 3")), when)
	}
	suite.SameLines(t, l.answers, legacyAnswers(t, d), when)
	require.Len(t, u.Blocked(), 1, when)
	require.Contains(t, must(u.Call(http.MethodGet, "retention", ""))(t), "200y", when)
	require.Contains(t, must(u.Call(http.MethodGet, "limits", ""))(t), "1000", when)
	u.Verifies(l.receipt)
}

// awaitSnapshot fills the control topic until the table has a snapshot of it.
func awaitSnapshot(t *testing.T, d *deployment, u suite.User) {
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix([]byte{keys.KindState, 'n'})}}
	await(t, "the control topic has a snapshot", func() (found bool) {
		var setting errgroup.Group
		setting.SetLimit(32)
		for range 512 {
			setting.Go(func() error {
				_, err := u.Call(http.MethodPost, "limits", `{"app":"unused","series":7}`)
				return err
			})
		}
		require.NoError(t, setting.Wait())
		require.NoError(t, table.Each(t.Context(), d.table(), scan, func(table.Cell) error {
			found = true
			return nil
		}))
		return found
	})
}

// replace stops a daemon and starts it from another binary, and returns once the clients have got on.
func (c *chaos) replace(daemon *cluster.Daemon, binary string) {
	c.Helper()
	daemon.Stop()
	require.True(c, daemon.State().Success(), "%s: %v", daemon.Log, daemon.State())
	daemon.SetBinary(binary)
	c.start()
	c.progress()
	require.Empty(c, c.workload.Violations(), "after replacing the %s at %s", daemon.Role, daemon.URL)
}

// TestUpgrade follows docs/upgrading.md, with clients at work throughout.
func TestUpgrade(t *testing.T) {
	if *released == "" {
		t.Skip("make upgrade-test runs this")
	}
	latest := must(shared.binary())(t)
	d := newCluster(t, func() (string, error) { return *released, nil }, 0, nil)
	f := flags{ // which both releases must know
		service.RoleStore:     {"--flush-age=3s", "--commit-interval=300ms", "--pack-deltas=3", "--pack-idle=4s", "--resweep-after=8s", "--sweep-share=0.7"},
		service.RoleDirectory: {"--checkpoint-interval=500ms", "--metadata-trim-delay=2s"},
		"":                    {"--deadline=4s"}, // the old series are dated within twelve of these
	}
	c := startChaos(d, nil, f, upgradeClients)
	old := storeLegacy(t, &d.Target)
	c.progress()
	load := suite.StartLoad(t, &d.Target, "counting")
	t.Log("the old release has written")

	d.Binary = latest
	people := d.User(t, "people")
	ask := func(daemon *cluster.Daemon, command string) (string, error) {
		return d.Run(t.Context(), command, "--url", daemon.URL, "--token", people.Token)
	}
	egresses := d.Of(service.RoleEgress)
	meanwhile := d.User(t, "meanwhile")
	meanwhile.Write("1// kept{} 1")
	var begun []receipt.Receipt
	beginErasure := func() {
		name := fmt.Sprintf("gone{n=%d}", len(begun))
		meanwhile.Write("1// " + name + " 2")
		begun = append(begun, eraseAsReleased(meanwhile, egresses[1].URL, name))
	}
	checkErasures := func() {
		for n, hidden := range begun {
			meanwhile.Purged(hidden)
			meanwhile.Write(fmt.Sprintf("2// gone{n=%d} 3", n))
		}
		meanwhile.Verifies(begun...)
		require.Equal(t, "1", meanwhile.Values("~.*{}"))
	}
	for _, role := range []string{service.RoleStore, service.RoleDirectory, service.RoleIngress, service.RoleEgress} {
		pair := d.Of(role)
		beginErasure()
		c.replace(pair[0], latest)
		old.check(t, &d.Target, "with one new "+role)
		_, err := ask(pair[0], "upgrade")
		require.ErrorContains(t, err, "cannot read format 2")
		beginErasure()
		c.replace(pair[1], latest)
		t.Logf("each %s is replaced", role)
	}
	require.Contains(t, must(ask(egresses[0], "status"))(t), "The format is 1. Run weft upgrade")
	_, err := people.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: "steps{user=kept}"})
	suite.Refused(t, err, http.StatusConflict, "weft upgrade")

	// The old release can still read all that the new one has logged, flushed and packed.
	checkErasures()
	people.Compact()
	c.progress()
	runAll := func(binary string) {
		for _, daemon := range d.Daemons {
			daemon.SetBinary(binary)
		}
		d.Restart()
		c.progress()
	}
	runAll(*released)
	old.check(t, &d.Target, "back on the old release")
	require.NoError(t, c.workload.ReadAll(t.Context()))
	require.NotEmpty(t, load.Fetch("load{}"))
	runAll(latest)
	t.Log("going back works")

	d.run("init")
	require.Equal(t, "The format was 1, and is now 2.", must(ask(egresses[0], "upgrade"))(t))
	require.Contains(t, must(ask(egresses[1], "status"))(t), "The format is 2.")
	old.check(t, &d.Target, "just after the format is raised")
	before := cluster.Weft{Binary: *released, Dir: d.Dir}
	for _, role := range cluster.Roles() {
		_, err := before.Run(t.Context(), role, "--listen=127.0.0.1:0")
		require.ErrorContains(t, err, "the table has format 2", "an old %s", role)
	}
	t.Log("the format is raised")

	people.Write("1// steps{user=later} 4")
	people.Verifies(old.receipt, people.Purged(people.Erase(contract.ErasureRequest{Selector: "steps{user=later}"})))
	awaitSnapshot(t, d, people)
	load.Advance(200)
	load.Verify()
	await(t, "the old series are dated", func() bool {
		return slices.ContainsFunc(d.Of(service.RoleStore), func(store *cluster.Daemon) bool {
			return strings.Contains(string(store.Output()), "the series of format 1 are dated")
		})
	})
	old.check(t, &d.Target, "once the old series are dated")
	c.progress()
	require.Empty(t, c.finish())
	checkAll := func(when string) {
		for _, daemon := range d.Daemons {
			require.Regexp(t, `msg="following the control topic".* from=[1-9]`, string(daemon.Output()), "it starts from the snapshot")
		}
		checkErasures()
		require.Equal(t, old.receipt, people.Receipts()[0])
		old.check(t, &d.Target, when)
		load.Verify()
		require.NoError(t, c.workload.ReadAll(t.Context()))
		require.Empty(t, c.workload.Violations())
	}
	d.Restart()
	checkAll("compacted and restarted at format 2")

	d.Stop()
	must(kafkaAdmin(t).DeleteTopic(t.Context(), d.name+"-control"))(t)
	d.run("recover")
	d.start()
	checkAll("after the loss of the control topic")

	for number, backup := range [][]byte{old.backup, people.Backup()} {
		restored := suite.NewLocal(t)
		require.NoError(t, os.MkdirAll(restored.Config.Dir, 0o700))
		require.NoError(t, d.Ring.Save(restored.Config.Dir))
		require.NoError(t, restored.Start())
		restored.User(t, "people").Restore(backup)
		old.check(t, &restored.Target, fmt.Sprint("restored from a backup of format ", number+1))
	}
}
